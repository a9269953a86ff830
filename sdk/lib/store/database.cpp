#include <cstring>

#include <fmt/format.h>
#include <sqlite3.h>

#include <hame/error.hpp>
#include <hame/store/database.hpp>

namespace hame {
namespace {

int check(sqlite3* connection, int code) {
  if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
    const char* file = sqlite3_db_filename(connection, "main");
    const int cause = sqlite3_system_errno(connection);
    throw Error(fmt::format(
        "cannot use {}: {}{}", file ? file : "the store's database", sqlite3_errmsg(connection),
        code == SQLITE_IOERR && cause ? fmt::format(" ({})", std::strerror(cause)) : ""));
  }
  return code;
}

int check(sqlite3_stmt* statement, int code) {
  return check(sqlite3_db_handle(statement), code);
}

}  // namespace

Query::Query(sqlite3_stmt* statement) : statement_(statement, sqlite3_reset) {}

bool Query::next() {
  return check(statement_.get(), sqlite3_step(statement_.get())) == SQLITE_ROW;
}

std::string Query::text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return text ? std::string(text,
                            static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column)))
              : "";
}

uint64_t Query::count(int column) const {
  return static_cast<uint64_t>(sqlite3_column_int64(statement_.get(), column));
}

void Query::bind(int index, std::string_view text) {
  check(statement_.get(),
        sqlite3_bind_text64(statement_.get(), index, text.empty() ? "" : text.data(), text.size(),
                            SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind(int index, uint64_t number) {
  check(statement_.get(),
        sqlite3_bind_int64(statement_.get(), index, static_cast<sqlite3_int64>(number)));
}

Database::Database(const fs::path& path, bool read_only) : connection_(nullptr, sqlite3_close) {
  constexpr int longest_wait_ms = 10 * 60 * 1000;  // for another process's import
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(
      path.c_str(), &opened,
      read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  connection_.reset(opened);
  check(opened, code);
  sqlite3_busy_timeout(opened, longest_wait_ms);
}

void Database::run_script(const char* sql) {
  check(connection_.get(), sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::prepared(const char* sql) {
  auto& statement = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
  if (!statement) {
    sqlite3_stmt* made = nullptr;
    check(connection_.get(), sqlite3_prepare_v2(connection_.get(), sql, -1, &made, nullptr));
    statement.reset(made);
  }
  return statement.get();
}

bool Database::changed() {
  return sqlite3_changes(connection_.get()) > 0;
}

Transaction::Transaction(Database& database) : database_(database) {
  database_.run_script("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (open_) {
    // After some failures SQLite has rolled back already, and then this fails harmlessly.
    std::string ignored;
    abi::guarded(abi::sink_into(ignored), [&] { database_.run_script("ROLLBACK"); });
  }
}

void Transaction::commit() {
  database_.run_script("COMMIT");
  open_ = false;
}

}  // namespace hame
