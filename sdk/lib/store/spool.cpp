#include <fmt/format.h>

#include <hame/base/lines.hpp>
#include <hame/base/text.hpp>
#include <hame/store/spool.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>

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

class SpoolReader {
 public:
  SpoolReader(const Spool& spool, Values values)
      : spool_(spool), values_(values), lines_(spool.file, spool.end.bytes) {}

  std::vector<Event> read(const Services& services) {
    std::vector<Event> events;
    events.reserve(spool_.end.events);
    while (const auto line = lines_.next()) {
      events.push_back(decode(values_.parse(checked_event(*line))));
      if (events.size() % 1024 == 0) {
        services.progress("reading", lines_.bytes_read(), lines_.size());
      }
    }
    if (events.size() != spool_.end.events || hash_ != spool_.end.hash) {
      refuse(events.size() + 1,
             fmt::format("is missing, or the spool was rewritten ({} were recorded)",
                         spool_.end.events));
    }
    services.progress("reading", 1, 1);
    return events;
  }

 private:
  std::string_view checked_event(std::string_view line) {
    const bool framed = line.size() > event_offset && line.starts_with(before_hash) &&
                        line.ends_with('}') &&
                        line.substr(before_hash.size() + hash_digits).starts_with(before_event);
    const std::string_view event =
        framed ? line.substr(event_offset, line.size() - event_offset - 1) : "";
    hash_ = chain(hasher_, hash_, event);
    if (!framed || line.substr(before_hash.size(), hash_digits) != hash_) {
      const Value edited = values_.try_parse(event);
      const std::string which =
          fmt::format("({} in episode {}) ", edited["kind"].text(), edited["episode"].text());
      refuse(lines_.number(), (edited ? printable(which) : "") + "is not what was recorded");
    }
    return event;
  }

  Event decode(Value event) const {
    const Value blob = event["blob"];
    const Value payload = blob ? read_blob(blob.str()) : event["payload"];
    const auto sequence = integer_in(event["details"]["sequence"]);
    return {event["episode"].id(), event["kind"].id(),
            payload.id(),          event["id"].id(),
            event["parent"].id(),  sequence ? static_cast<uint32_t>(*sequence) : no_index};
  }

  Value read_blob(const std::string& digest) const {
    const fs::path path = spool_.blobs / digest;
    const std::string payload = fs::exists(path) ? read_file(path) : "";
    if (sha256(payload) != digest) {
      refuse(lines_.number(),
             fmt::format("has its payload in {}, which is missing or changed", path.string()));
    }
    return values_.parse(payload);
  }

  [[noreturn]] void refuse(uint64_t event, std::string_view fault) const {
    throw Error(fmt::format(
        "{0}:{1}: event {1} {2}; restore the file, or import the log into a new capture",
        spool_.file.string(), event, fault));
  }

  const Spool& spool_;
  Values values_;
  LineReader lines_;
  Sha256 hasher_;
  std::string hash_;
};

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

std::vector<Event> read_spool(const Spool& spool, Values values, const Services& services) {
  return spool.end.events == 0 ? std::vector<Event>() : SpoolReader(spool, values).read(services);
}

}  // namespace hame
