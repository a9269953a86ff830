#include <utility>

#include <fmt/format.h>

#include <hame/base/lines.hpp>
#include <hame/base/text.hpp>
#include <hame/logs/outline.hpp>
#include <hame/logs/records.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

class RecordReader {
 public:
  RecordReader(const ImportTarget& target, const RecordVisitor& visitor)
      : target_(target), visitor_(visitor) {}

  void add_line(std::string_view line, uint64_t number) {
    // A line that starts a record of its own shows that the one before it was cut short.
    if (depth_ > 0 && !in_array_ && first_line_ + 1 == number && line.starts_with('{')) {
      finish();
    }
    // The usual case, which needs no search for where the record ends.
    if (const std::string_view whole = trim(line);
        depth_ == 0 && whole.starts_with('{') && whole.ends_with('}')) {
      table_.clear();
      if (const Value record = table_.try_parse(whole)) {
        visit(record, number);
        return;
      }
    }
    scan(line, number);
  }

  void finish() {
    if (depth_ > 0) {
      depth_ = 0;
      take(pending_);
    }
  }

 private:
  // No string of JSON goes over a line's end.
  void scan(std::string_view line, uint64_t number) {
    size_t start = 0;
    for (size_t at = 0; at < line.size(); ++at) {
      const char c = line[at];
      if (depth_ > 0) {
        at = c == '"' ? skip_json_string(line, at) - 1 : at;
        depth_ += static_cast<int>(c == '{') - static_cast<int>(c == '}');
        if (depth_ == 0) {
          const std::string_view last = line.substr(start, at + 1 - start);
          take(pending_.empty() ? last : pending_.append(last));
        }
      } else if (c == '{') {
        start = at;
        depth_ = 1;
        first_line_ = number;
      } else if (c == '[' || c == ']') {
        in_array_ = c == '[';
        visitor_.array_ended();
      } else if (!std::string_view(", \t\r").contains(c)) {
        const bool is_utf16 = line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF");
        target_.reject(number, is_utf16 ? "the file is UTF-16; save it as UTF-8"
                                        : "a record must be a JSON object");
        return;
      }
    }
    if (depth_ > 0) {
      pending_.append(line.substr(start)).append("\n");
    }
    if (pending_.size() > LineReader::longest_line) {
      throw Error(fmt::format("the record on line {} is over 256 MiB; split it", first_line_));
    }
  }

  void take(std::string_view text) {
    table_.clear();
    Value record;
    try {
      record = table_.parse(text);
    } catch (const Error& error) {
      target_.reject(first_line_,
                     fmt::format("the record that starts here is not JSON: {}", error.what()));
    }
    if (record) {
      visit(record, first_line_);
    }
    pending_.clear();
  }

  void visit(Value record, uint64_t line) {
    try {
      visitor_.visit(record, line);
    } catch (const Error& error) {
      if (*error.what() == '\0') {
        throw;  // the target's own, which ends the import
      }
      target_.reject(line, error.what());
    }
  }

  const ImportTarget& target_;
  const RecordVisitor& visitor_;
  ValueTable table_;
  std::string pending_;
  int depth_ = 0;
  bool in_array_ = false;
  uint64_t first_line_ = 0;
};

}  // namespace

void read_records(const Services& services, const std::string& path, const ImportTarget& target,
                  const RecordVisitor& visitor) {
  RecordReader reader(target, visitor);
  uint64_t earlier_lines = 0;
  for (std::string file = path; !file.empty();) {
    LineReader lines(file);
    uint64_t reported = 0;
    while (const auto line = lines.next()) {
      if (std::exchange(reported, lines.bytes_read()) != lines.bytes_read()) {
        services.progress("importing", reported - 1, lines.size());
      }
      reader.add_line(without_bom(*line), earlier_lines + lines.number());
    }
    reader.finish();
    if (!visitor.file_ended) {
      break;
    }
    visitor.file_ended();
    earlier_lines += lines.number();
    file = target.next_file(earlier_lines);
  }
  services.progress("importing", 1, 1);
}

void for_each_event_data(Value stream, const std::function<void(Value)>& visit) {
  for (const std::string_view line : split(stream.text(), "\r\n")) {
    if (const Value data =
            line.starts_with("data:") ? stream.values().try_parse(line.substr(5)) : Value()) {
      visit(data);
    }
  }
}

}  // namespace hame
