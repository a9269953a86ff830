// What a leaderboard contest is, and what has been submitted to it.
#pragma once

#include <optional>
#include <vector>

#include <hame/base/file.hpp>

namespace hame::contest {

inline constexpr const char* descriptor_name = "contest.json";

struct Board {
  std::string slug;
  bool maximize = false;
  int daily_quota = 0;
  bool code_competition = false;
};

// Throws, naming the file, unless it describes a leaderboard contest.
Board read_board(const fs::path& descriptor);
std::string board_json(const Board& board);

bool is_slug(std::string_view text);

// `sending` holds a ticket, but the site is not known to have it yet.
enum class State { sending, refused, pending, scored, failed };

std::string name_of(State state);

struct Submission {
  int id = 0;
  State state = State::sending;
  std::string sha256;
  std::string file;
  std::string message;
  std::string at;
  std::optional<double> score;
  std::string detail;
  std::string reference;  // the site's
  std::string kernel;     // OWNER/NAME/VERSION, while its run is awaited

  bool is_open() const { return state == State::sending || state == State::pending; }
};

struct Ledger {
  int schema_version = 1;
  std::vector<Submission> submissions;
  std::vector<std::string> spent_elsewhere;  // when each of the team's other submissions was made

  // The one that spent or holds a ticket for these bytes, or else the last that was refused.
  const Submission* find(std::string_view sha256) const;

  // Below 0 if the team has spent tickets that were held.
  int tickets_left(const Board& board) const;
};

// Empty if there is no such file.
Ledger read_ledger(const fs::path& path);
std::string ledger_json(const Ledger& ledger);

// What the office says after each request.
struct Standing {
  std::string slug;
  bool maximize = false;
  int daily_quota = 0;
  int tickets_left = 0;
  Ledger ledger;
  bool is_repeat = false;  // the file had been submitted before
  std::string warning;
  std::string error;  // then the rest means nothing
};

// A file's bytes, or a kernel's code. With no name, it only asks for the standing.
struct Parcel {
  std::string name;
  std::string message;
  std::string kernel_metadata;
  std::string bytes;
  std::string sought;  // with no name: a hash to look for on the site

  std::string sha256() const;
};

inline constexpr size_t largest_parcel = size_t{1} << 30;
inline constexpr size_t longest_heading = size_t{1} << 20;

// The forms in which these cross the office's socket.
std::string standing_json(const Standing& standing);
Standing parse_standing(std::string_view json);
std::string parcel_heading(const Parcel& parcel);
Parcel parse_parcel(std::string heading_and_bytes);

// For --json.
std::string status_json(const Standing& standing);
std::string receipt_json(const Standing& standing, const Submission& submission);

}  // namespace hame::contest
