// Just enough of SQLite: prepared statements, with failures as Errors.
#pragma once

#include <map>
#include <memory>

#include <hame/base/file.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace hame {

// One run of a statement. It must end before the same SQL is run again.
class Query {
 public:
  explicit Query(sqlite3_stmt* statement);

  // Moves to the next row; false if there is none.
  bool next();

  std::string text(int column) const;
  uint64_t count(int column) const;

 private:
  friend class Database;
  void bind(int index, std::string_view text);
  void bind(int index, uint64_t number);

  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

class Database {
 public:
  explicit Database(const fs::path& path, bool read_only = false);

  void run_script(const char* sql);

  template <class... Parameters>
  Query query(const char* sql, const Parameters&... parameters) {
    Query started(prepared(sql));
    [[maybe_unused]] int index = 0;
    (started.bind(++index, parameters), ...);
    return started;
  }

  // Returns whether any row changed.
  template <class... Parameters>
  bool run(const char* sql, const Parameters&... parameters) {
    query(sql, parameters...).next();
    return changed();
  }

 private:
  sqlite3_stmt* prepared(const char* sql);
  bool changed();

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

// Waits for other writers, and rolls back unless it is committed.
class Transaction {
 public:
  explicit Transaction(Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool open_ = true;
};

}  // namespace hame
