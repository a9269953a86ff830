#include <fmt/format.h>

#include <hame/base/lines.hpp>
#include <hame/base/text.hpp>
#include <hame/base/turns.hpp>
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

Value read_blob(const Spool& spool, uint64_t event, const std::string& digest, Values values) {
  const fs::path path = spool.blobs / slug(digest);
  const std::string payload = fs::is_regular_file(path) ? read_file(path) : "";
  if (sha256(payload) != digest) {
    refuse(spool, event,
           fmt::format("has its payload in {}, which is missing or changed", path.string()));
  }
  return values.parse(payload);
}

std::string_view hash_in(std::string_view line) {
  return line.substr(std::min(line.size(), before_hash.size()), hash_digits);
}

// As values of one table, which compare faster than text.
struct EventKeys {
  Values make;
  Value episode = make.string("episode");
  Value kind = make.string("kind");
  Value id = make.string("id");
  Value parent = make.string("parent");
  Value details = make.string("details");
  Value payload = make.string("payload");
  Value blob = make.string("blob");
};

// Lines are checked and parsed on several threads, each into a small table that stays in its
// core's cache. Only their distinct values then go into the large one.
class SpoolReader {
 public:
  SpoolReader(const Spool& spool, const ValueTable& values, const Services& services)
      : spool_(spool), values_(values), services_(services), lines_(spool.file, spool.end.bytes) {}

  std::vector<Event> read() {
    constexpr uint64_t most_threads = 3;  // the last step takes a third of the time
    constexpr uint64_t bytes_per_value = 48;
    events_.reserve(spool_.end.events);
    values_.reserve(spool_.end.bytes / bytes_per_value);
    work_in_turns<Batch>(
        std::min(most_threads, 1 + spool_.end.bytes / batch_size),
        [&](Batch& batch) { return take(batch); }, [&](Batch& batch) { parse(batch); },
        [&](Batch& batch) { add(batch); });
    if (lines_.number() != spool_.end.events || last_hash_ != spool_.end.hash) {
      refuse(spool_, lines_.number() + 1,
             fmt::format("is missing, or the spool was rewritten ({} were recorded)",
                         spool_.end.events));
    }
    services_.progress("reading", 1, 1);
    return std::move(events_);
  }

 private:
  static constexpr size_t batch_size = size_t{256} << 10;

  struct Batch {
    std::string text;
    std::vector<size_t> line_ends;
    uint64_t lines_before = 0;
    std::string hash_before;
    ValueTable table;
    std::vector<ValueId> fields;  // of each event in turn, as `note` lists them
    std::vector<uint32_t> sequences;
  };

  bool take(Batch& batch) {
    batch.text.clear();
    batch.line_ends.clear();
    batch.lines_before = lines_.number();
    batch.hash_before = last_hash_;
    for (std::optional<std::string_view> line;
         batch.text.size() < batch_size && (line = lines_.next());) {
      batch.line_ends.push_back(batch.text.append(*line).size());
      last_hash_ = hash_in(*line);
    }
    return !batch.line_ends.empty();
  }

  void parse(Batch& batch) const {
    batch.table.clear();
    batch.fields.clear();
    batch.sequences.clear();
    const EventKeys keys{batch.table};
    Sha256 hasher;
    std::string_view previous = batch.hash_before;
    for (size_t start = 0; const size_t end : batch.line_ends) {
      const auto line = std::string_view(batch.text).substr(start, end - start);
      const Value event = batch.table.try_parse(event_in(line));
      const uint64_t number = batch.lines_before + batch.sequences.size() + 1;
      if (event_in(line).empty() || chain(hasher, previous, event_in(line)) != hash_in(line)) {
        const std::string which =
            fmt::format("({} in episode {}) ", event["kind"].text(), event["episode"].text());
        refuse(spool_, number, (event ? printable(which) : "") + "is not what was recorded");
      }
      note(event, number, keys, batch);
      previous = hash_in(line);
      start = end;
    }
  }

  // A blob's digest, which is a string, stands in for its payload.
  void note(Value event, uint64_t number, const EventKeys& keys, Batch& batch) const {
    const Value payload = event[keys.payload] ? event[keys.payload] : event[keys.blob];
    if (!payload) {
      refuse(spool_, number, "is too large or too deeply nested to read");
    }
    for (const Value field :
         {event[keys.episode], event[keys.kind], payload, event[keys.id], event[keys.parent]}) {
      batch.fields.push_back(field.id());
    }
    const auto sequence = integer_in(event[keys.details]["sequence"]);
    batch.sequences.push_back(sequence ? static_cast<uint32_t>(*sequence) : no_index);
  }

  void add(Batch& batch) {
    values_.copy_from(batch.table, batch.fields);
    auto field = batch.fields.begin();
    for (const uint32_t sequence : batch.sequences) {
      Event event{*field++, *field++, *field++, *field++, *field++, sequence};
      if (const Value digest = values_[event.payload]; digest.is_string()) {
        event.payload = read_blob(spool_, events_.size() + 1, digest.str(), values_).id();
      }
      events_.push_back(event);
    }
    services_.progress("reading", events_.size() - 1, spool_.end.events);
  }

  const Spool& spool_;
  const ValueTable& values_;
  const Services& services_;
  LineReader lines_;
  std::string last_hash_;  // as the last line that was taken states it
  std::vector<Event> events_;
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
    new_blob_bytes_ += payload.size();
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

std::vector<Event> read_spool(const Spool& spool, const ValueTable& values,
                              const Services& services) {
  return spool.end.events == 0 ? std::vector<Event>()
                               : SpoolReader(spool, values, services).read();
}

}  // namespace hame
