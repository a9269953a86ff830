#include "ledger.hpp"

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/document/json.hpp>

#include "typed_json.hpp"

namespace hame::contest {

NLOHMANN_JSON_SERIALIZE_ENUM(State, {{State::sending, "sending"},
                                     {State::refused, "refused"},
                                     {State::pending, "pending"},
                                     {State::scored, "scored"},
                                     {State::failed, "failed"}})
HAME_JSON_FIELDS(Submission, id, state, sha256, file, message, at, score, detail, reference,
                 kernel)
HAME_JSON_FIELDS(Ledger, schema_version, submissions, spent_elsewhere)
HAME_JSON_FIELDS(Standing, slug, maximize, daily_quota, tickets_left, ledger, is_repeat, warning,
                 error)
HAME_JSON_FIELDS(Parcel, name, message, kernel_metadata, sought)

Board read_board(const fs::path& descriptor) {
  const TypedJson file(descriptor.native(), read_file(descriptor));
  if (file.text("kind") != "leaderboard") {
    throw Error(
        fmt::format("{} describes no leaderboard contest, so there is nothing to submit to",
                    descriptor.string()));
  }
  const Board board{file.text("slug"), file.is_first_of("direction", "maximize", "minimize"),
                    static_cast<int>(file.number("daily_quota")),
                    file.is_first_of("code_competition", "true", "false")};
  if (!is_slug(board.slug)) {
    file.refuse("slug", "must be the contest's name as it stands in its address");
  }
  return board;
}

std::string board_json(const Board& board) {
  return indented({{"schema_version", 1},
                   {"kind", "leaderboard"},
                   {"slug", board.slug},
                   {"direction", board.maximize ? "maximize" : "minimize"},
                   {"daily_quota", board.daily_quota},
                   {"code_competition", board.code_competition}});
}

bool is_slug(std::string_view text) {
  const auto is_plain = [](char c) { return is_digit(c) || is_lower(c) || is_upper(c); };
  return !text.empty() && text.size() <= 200 && is_plain(text.front()) &&
         std::ranges::all_of(text, [&](char c) { return is_plain(c) || c == '-' || c == '_'; });
}

std::string name_of(State state) {
  return Json(state);
}

const Submission* Ledger::find(std::string_view sha256) const {
  const Submission* found = nullptr;
  for (const Submission& each : submissions) {
    if (each.sha256 == sha256 && (!found || found->state == State::refused)) {
      found = &each;
    }
  }
  return found;
}

int Ledger::tickets_left(const Board& board) const {
  // The site's day is UTC's.
  const auto is_today = [today = utc_text().substr(0, 10)](const std::string& at) {
    return at.starts_with(today);
  };
  const auto spent =
      std::ranges::count_if(spent_elsewhere, is_today) +
      std::ranges::count_if(submissions, [&](const Submission& each) {
        return each.state == State::sending || (each.state != State::refused && is_today(each.at));
      });
  return board.daily_quota - static_cast<int>(spent);
}

Ledger read_ledger(const fs::path& path) {
  try {
    auto ledger = fs::exists(path) ? Json::parse(read_file(path)).get<Ledger>() : Ledger();
    if (ledger.schema_version != 1) {
      throw Error(fmt::format("{} is from a later hame; upgrade this one", path.string()));
    }
    return ledger;
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{} is damaged ({}); mend it, or move it away to start a new ledger",
                            path.string(), error.what()));
  }
}

std::string ledger_json(const Ledger& ledger) {
  return indented(ledger);
}

std::string Parcel::sha256() const {
  return Sha256().add(kernel_metadata).add(bytes).finish();
}

std::string standing_json(const Standing& standing) {
  return compact(standing);
}

Standing parse_standing(std::string_view json) {
  return Json::parse(json).get<Standing>();
}

std::string parcel_heading(const Parcel& parcel) {
  Json heading = parcel;
  heading["size"] = parcel.bytes.size();
  return compact(heading) + "\n";
}

Parcel parse_parcel(std::string heading_and_bytes) {
  const size_t start = heading_and_bytes.find('\n') + 1;
  if (start > longest_heading) {
    throw Error("the message and the kernel's settings are over 1 MiB");
  }
  const Json heading = Json::parse(std::string_view(heading_and_bytes).substr(0, start));
  auto parcel = heading.get<Parcel>();
  parcel.bytes = std::move(heading_and_bytes.erase(0, start));
  // Half a file must not spend a ticket.
  if (heading.at("size") != parcel.bytes.size()) {
    throw Error("the file arrived cut short");
  }
  return parcel;
}

std::string status_json(const Standing& standing) {
  Json json = only(standing, {"slug", "daily_quota", "tickets_left"});
  json["submissions"] = standing.ledger.submissions;
  return indented(json);
}

std::string receipt_json(const Standing& standing, const Submission& submission) {
  Json json = submission;
  json.update(only(standing, {"tickets_left", "is_repeat"}));
  return indented(json);
}

}  // namespace hame::contest
