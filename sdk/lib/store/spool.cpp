#include <future>

#include <fmt/format.h>

#include <hame/base/lines.hpp>
#include <hame/base/text.hpp>
#include <hame/store/spool.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

// A line is {"hash":"HASH","event":EVENT}, and HASH covers the previous HASH and EVENT's bytes.
constexpr std::string_view before_hash = R"({"hash":")";
constexpr std::string_view before_event = R"(","event":)";
constexpr size_t hash_digits = 32;
constexpr size_t event_offset = before_hash.size() + hash_digits + before_event.size();

constexpr size_t largest_inline_payload = size_t{256} << 10;
constexpr size_t flush_size = size_t{1} << 20;

std::string chain(Sha256& hasher, std::string_view previous, std::string_view event) {
  std::string hash = hasher.add(previous).add(event).finish();
  hash.resize(hash_digits);
  return hash;
}

void write_member(std::string& out, std::string_view opening, std::string_view text) {
  if (!text.empty()) {
    write_json_string(out.append(opening), text);
  }
}

[[noreturn]] void refuse(const Spool& spool, uint64_t event, std::string_view fault) {
  throw Error(
      fmt::format("{0}:{1}: event {1} {2}; restore the file, or import the log into a new capture",
                  spool.file.string(), event, fault));
}

// "" if the line is not in the spool's form.
std::string_view event_in(std::string_view line) {
  const bool is_framed = line.size() > event_offset && line.starts_with(before_hash) &&
                         line.ends_with('}') &&
                         line.substr(before_hash.size() + hash_digits).starts_with(before_event);
  return is_framed ? line.substr(event_offset, line.size() - event_offset - 1) : "";
}

void check_chain(const Spool& spool) {
  LineReader lines(spool.file, spool.end.bytes);
  Sha256 hasher;
  std::string hash;
  while (const auto line = lines.next()) {
    const std::string_view event = event_in(*line);
    hash = chain(hasher, hash, event);
    if (event.empty() || line->substr(before_hash.size(), hash_digits) != hash) {
      const ValueTable table;
      const Value edited = table.try_parse(event);
      const std::string which =
          fmt::format("({} in episode {}) ", edited["kind"].text(), edited["episode"].text());
      refuse(spool, lines.number(), (edited ? printable(which) : "") + "is not what was recorded");
    }
  }
  if (lines.number() != spool.end.events || hash != spool.end.hash) {
    refuse(spool, lines.number() + 1,
           fmt::format("is missing, or the spool was rewritten ({} were recorded)",
                       spool.end.events));
  }
}

Value read_blob(const Spool& spool, uint64_t event, const std::string& digest, Values values) {
  const fs::path path = spool.blobs / slug(digest);
  const std::string payload = fs::is_regular_file(path) ? read_file(path) : "";
  if (sha256(payload) != digest) {
    refuse(spool, event,
           fmt::format("has its payload in {}, which is missing or changed", path.string()));
  }
  return values.parse(payload);
}

// A line that is not an event is left for `check_chain` to report.
std::vector<Event> parse_events(const Spool& spool, Values values, const Services& services) {
  LineReader lines(spool.file, spool.end.bytes);
  std::vector<Event> events;
  events.reserve(spool.end.events);
  while (const auto line = lines.next()) {
    const Value event = values.try_parse(event_in(*line));
    const Value blob = event["blob"];
    const Value payload =
        blob ? read_blob(spool, lines.number(), blob.str(), values) : event["payload"];
    if (!payload) {
      break;
    }
    const auto sequence = integer_in(event["details"]["sequence"]);
    events.push_back({event["episode"].id(), event["kind"].id(), payload.id(), event["id"].id(),
                      event["parent"].id(),
                      sequence ? static_cast<uint32_t>(*sequence) : no_index});
    if (events.size() % 1024 == 0) {
      services.progress("reading", lines.bytes_read(), lines.size());
    }
  }
  services.progress("reading", 1, 1);
  return events;
}

}  // namespace

SpoolAppender::SpoolAppender(const Spool& spool)
    : spool_(spool), end_(spool.end), file_(spool.file, O_WRONLY | O_CREAT | O_APPEND) {
  if (file_.size() < end_.bytes) {
    throw Error(fmt::format("{} is shorter than was recorded; restore it, or use a new capture",
                            spool.file.string()));
  }
  file_.truncate(end_.bytes);
}

SpoolAppender::~SpoolAppender() {
  if (kept_) {
    return;
  }
  // If this fails, the next writer cuts the tail off.
  std::error_code ignored;
  if (spool_.end.bytes == 0) {
    fs::remove(spool_.file, ignored);
  } else {
    fs::resize_file(spool_.file, spool_.end.bytes, ignored);
  }
  for (const fs::path& blob : new_blobs_) {
    fs::remove(blob, ignored);
  }
}

void SpoolAppender::append(std::string_view episode, const NewEvent& entry) {
  const size_t line = pending_.size();
  pending_.append(before_hash).append(hash_digits, '0').append(before_event);
  write_json_string(pending_.append(R"({"episode":)"), episode);
  write_member(pending_, R"(,"kind":)", entry.kind);
  write_member(pending_, R"(,"id":)", entry.id);
  write_member(pending_, R"(,"parent":)", entry.parent);
  if (!entry.details.empty()) {
    pending_.append(R"(,"details":)").append(entry.details);
  }
  if (entry.payload.size() > largest_inline_payload) {
    write_member(pending_, R"(,"blob":)", store_blob(entry.payload));
  } else {
    pending_.append(R"(,"payload":)").append(entry.payload);
  }
  pending_ += '}';
  end_.hash = chain(hasher_, end_.hash, std::string_view(pending_).substr(line + event_offset));
  pending_.replace(line + before_hash.size(), hash_digits, end_.hash).append("}\n");
  end_.bytes += pending_.size() - line;
  ++end_.events;
  if (pending_.size() >= flush_size) {
    flush();
    file_.start_sync();
  }
}

std::string SpoolAppender::store_blob(std::string_view payload) {
  std::string digest = hasher_.add(payload).finish();
  if (const fs::path path = spool_.blobs / digest; !fs::exists(path)) {
    replace_file(path, payload);
    new_blobs_.push_back(path);
  }
  return digest;
}

void SpoolAppender::flush() {
  file_.write(pending_);
  pending_.clear();
}

const SpoolEnd& SpoolAppender::sync() {
  flush();
  file_.sync();
  if (spool_.end.bytes == 0) {
    File(spool_.file.parent_path()).sync();
  }
  return end_;
}

void add_blob_names(const Spool& spool, std::set<fs::path>& names) {
  if (spool.end.events == 0) {
    return;
  }
  ValueTable table;
  LineReader lines(spool.file, spool.end.bytes);
  while (const auto line = lines.next()) {
    if (line->find(R"(,"blob":")") != std::string_view::npos) {
      table.clear();
      names.insert(table.try_parse(event_in(*line))["blob"].text());
    }
  }
}

std::vector<Event> read_spool(const Spool& spool, Values values, const Services& services) {
  if (spool.end.events == 0) {
    return {};
  }
  auto checking = std::async(std::launch::async, check_chain, std::cref(spool));
  std::vector<Event> events = parse_events(spool, values, services);
  checking.get();
  if (events.size() != spool.end.events) {
    refuse(spool, events.size() + 1, "is too large or too deeply nested to read");
  }
  return events;
}

}  // namespace hame
