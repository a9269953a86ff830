// A pass is a class that lists its artifacts and has `run`:
//
//   struct Count {
//     static constexpr auto needs = hame::names("calls/1");
//     static constexpr auto makes = hame::names("count/1");
//     void run(const hame::PassContext& pass) { ... pass.write("count/1", text); }
//   };
//   HAME_PASS(Count, "count", "Count the calls");
//
// It may also have `options`, and `std::string dump(const PassContext&, std::string_view
// artifact)` if it makes an artifact that is not text.
#pragma once

#include <array>

#include <hame/abi/pass.h>
#include <hame/plugin.hpp>
#include <hame/services.hpp>
#include <hame/value.hpp>

namespace hame {

template <class... Names>
constexpr auto names(Names... each) {
  return std::array<const char*, sizeof...(Names) + 1>{each..., nullptr};
}

// An artifact that is an array of plain structs, as bytes and back.
template <class Row>
std::string_view bytes_of(const std::vector<Row>& rows) {
  static_assert(std::is_trivially_copyable_v<Row>);
  return {rows.empty() ? "" : reinterpret_cast<const char*>(rows.data()),
          rows.size() * sizeof(Row)};
}

template <class Row>
std::span<const Row> rows_of(std::string_view bytes) {
  return {reinterpret_cast<const Row*>(bytes.data()), bytes.size() / sizeof(Row)};
}

class PassContext {
 public:
  explicit PassContext(const hame_pass_context* context) : context_(context) {}

  Services services() const { return Services(context_->services); }
  Values values() const { return Values(context_->values); }

  // Whether the pass may learn from the episode at this index.
  bool includes(size_t episode) const {
    const std::string_view mask = abi::view(context_->mask);
    return mask.empty() || (episode < mask.size() && mask[episode] != 0);
  }

  std::string option(const char* key, const char* otherwise) const {
    const char* given = context_->option(context_->self, key);
    return given ? given : otherwise;
  }

  size_t count_option(const char* key, size_t otherwise) const {
    const std::string given = option(key, std::to_string(otherwise).c_str());
    size_t count = 0;
    const char* end = given.data() + given.size();
    if (std::from_chars(given.data(), end, count).ptr != end || count == 0) {
      throw UsageError(std::string(key) + " must be a whole number above 0, not '" + given + "'");
    }
    return count;
  }

  std::string_view read(const char* artifact) const {
    const hame_text bytes = context_->read(context_->self, artifact);
    if (!bytes.data) {
      throw Error(std::string("the pass reads ") + artifact + ", so it must list it in `needs`");
    }
    return abi::view(bytes);
  }

  template <class Row>
  std::span<const Row> rows() const {
    return rows_of<Row>(read(Row::artifact));
  }

  Value json(const char* artifact) const { return values().parse(read(artifact)); }

  void write(const char* artifact, std::string_view bytes) const {
    context_->write(context_->self, artifact, abi::borrow(bytes));
  }

  template <class Row>
  void write(const std::vector<Row>& rows) const {
    write(Row::artifact, bytes_of(rows));
  }

 private:
  const hame_pass_context* context_;
};

namespace abi {

template <class Pass>
constexpr hame_pass make_pass_table() {
  hame_pass table{Pass::needs.data(), Pass::makes.data(), nullptr, nullptr, nullptr};
  table.run = [](const hame_pass_context* context, hame_sink error) {
    return guarded(error, [&] { Pass{}.run(PassContext(context)); });
  };
  if constexpr (requires { Pass::options; }) {
    table.options = Pass::options.data();
  }
  if constexpr (requires { &Pass::dump; }) {
    table.dump = [](const hame_pass_context* context, const char* artifact, hame_sink text,
                    hame_sink error) {
      return guarded(error, [&] { write(text, Pass{}.dump(PassContext(context), artifact)); });
    };
  }
  return table;
}

template <class Pass>
inline constexpr hame_pass pass_table = make_pass_table<Pass>();

}  // namespace abi
}  // namespace hame

#define HAME_PASS(Class, name, summary) \
  HAME_PLUGIN("pass", name, summary, HAME_PASS_INTERFACE, &::hame::abi::pass_table<Class>)
