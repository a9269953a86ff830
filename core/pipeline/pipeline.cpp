#include "pipeline/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <span>

#include <fmt/format.h>

#include <hame/abi/pass.h>

#include "loader/boundary.hpp"

namespace hame::core {
namespace {

using Names = std::vector<std::string>;

Names names_in(const char* const* list) {
  Names names;
  for (; list && *list; ++list) {
    names.emplace_back(*list);
  }
  return names;
}

bool contains(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

// A vector's storage, unlike a short string's, is aligned for any type.
using Buffer = std::vector<char>;

struct Step {
  std::string name;
  const hame_pass* pass;
  Names needs;
  Names makes;
  std::map<std::string, std::string> options;
};

class PassManager {
 public:
  PassManager(const hame_pipeline& request, Registry& registry, const hame_services& services)
      : request_(request), registry_(registry), services_(services) {
    for (const std::string& name : names_in(request.passes)) {
      steps_.push_back(step_for(name));
    }
    for (const auto& input : std::span(request.inputs, request.input_count)) {
      artifacts_[input.artifact] = view(input.bytes);
    }
    for (const std::string& option : names_in(request.options)) {
      assign_option(option);
    }
    for (const std::string& name : names_in(request.dump_after)) {
      require_pass(name);
    }
    check_order();
  }

  void run() {
    const Names dumped = names_in(request_.dump_after);
    for (size_t i = 0; i < steps_.size(); ++i) {
      current_ = &steps_[i];
      services_.progress(services_.self, borrow(current_->name), i, steps_.size());
      const auto start = std::chrono::steady_clock::now();
      run_current();
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      write(request_.timings, fmt::format("{} {:.6f}\n", current_->name, took.count()));
      if (contains(dumped, current_->name)) {
        dump_current();
      }
    }
    for (const auto& output : std::span(request_.outputs, request_.output_count)) {
      write(output.bytes, artifacts_.at(output.artifact));
    }
  }

 private:
  Step step_for(const std::string& name) const {
    const auto* pass =
        static_cast<const hame_pass*>(registry_.find_interface("pass", name, HAME_PASS_INTERFACE));
    return {name, pass, names_in(pass->needs), names_in(pass->makes)};
  }

  // A replacement need not say how to print an artifact that another pass can print.
  Step printer_of(const Step& maker, const std::string& artifact) const {
    for (const std::string& id : maker.pass->dump ? Names() : registry_.ids("pass")) {
      std::string ignored;
      Step other{};
      guarded(sink_into(ignored),
              [&] { return other = step_for(id.substr(id.find('-') + 1)), HAME_OK; });
      if (contains(other.makes, artifact) && other.pass->dump &&
          std::ranges::all_of(
              other.needs, [&](const std::string& need) { return artifacts_.contains(need); })) {
        return other;
      }
    }
    return maker;
  }

  void require_pass(const std::string& name) const {
    if (!contains(names_in(request_.passes), name)) {
      throw Failure(fmt::format("the pipeline has no pass '{}'; its passes are {}", name,
                                fmt::join(names_in(request_.passes), ", ")),
                    HAME_USAGE);
    }
  }

  void assign_option(const std::string& option) {
    const size_t dot = option.find('.');
    const size_t equals = option.find('=');
    if (equals == std::string::npos || dot > equals) {
      throw Failure(fmt::format("write the pass option '{}' as PASS.KEY=VALUE", option),
                    HAME_USAGE);
    }
    const std::string name = option.substr(0, dot);
    const std::string key = option.substr(dot + 1, equals - dot - 1);
    require_pass(name);
    for (Step& step : steps_) {
      if (step.name != name) {
        continue;
      }
      if (const Names known = names_in(step.pass->options); !contains(known, key)) {
        throw Failure(fmt::format("the pass {} has no option '{}'; it has [{}]", name, key,
                                  fmt::join(known, ", ")),
                      HAME_USAGE);
      }
      step.options[key] = option.substr(equals + 1);
    }
  }

  void check_order() const {
    std::set<std::string> made;
    for (const auto& [artifact, bytes] : artifacts_) {
      made.insert(artifact);
    }
    const auto require = [&](const std::string& who, const std::string& artifact) {
      if (!made.contains(artifact)) {
        throw Failure(fmt::format("{} needs {}, which no earlier pass makes; add or move up the "
                                  "pass that does",
                                  who, artifact),
                      HAME_USAGE);
      }
    };
    for (const Step& step : steps_) {
      for (const std::string& artifact : step.needs) {
        require("the pass " + step.name, artifact);
      }
      made.insert(step.makes.begin(), step.makes.end());
    }
    for (const auto& output : std::span(request_.outputs, request_.output_count)) {
      require("this command", output.artifact);
    }
  }

  void run_current() {
    if (services_.cancelled(services_.self)) {
      throw Failure("cancelled");
    }
    std::string error;
    const hame_pass_context context = make_context();
    check(current_->pass->run(&context, sink_into(error)), error);
    for (const std::string& artifact : current_->makes) {
      auto made = written_.extract(artifact);
      if (!made) {
        throw Failure(fmt::format("the pass {} did not make {}", current_->name, artifact));
      }
      const Buffer& kept = owned_[artifact] = std::move(made.mapped());
      artifacts_[artifact] = {kept.empty() ? "" : kept.data(), kept.size()};
    }
    if (!written_.empty()) {
      throw Failure(fmt::format("the pass {} wrote {}, which it does not declare", current_->name,
                                written_.begin()->first));
    }
  }

  void dump_current() {
    const hame_pass_context context = make_context();
    const Step& maker = *current_;
    for (const std::string& artifact : maker.makes) {
      write(request_.dumps, fmt::format("# {} after {}\n", artifact, maker.name));
      const Step printer = printer_of(maker, artifact);
      current_ = &printer;
      if (const auto dump = current_->pass->dump) {
        std::string error;
        check(dump(&context, artifact.c_str(), request_.dumps, sink_into(error)), error);
      } else {
        write(request_.dumps, artifacts_.at(artifact));
        write(request_.dumps, "\n");
      }
      current_ = &maker;
    }
  }

  void check(int code, const std::string& error) const {
    if (code != HAME_OK) {
      throw Failure(fmt::format("{}: {}", current_->name, error), code);
    }
  }

  hame_pass_context make_context() {
    return {
        .self = this,
        .services = &services_,
        .values = request_.values,
        .mask = request_.mask,
        .option = [](void* self, const char* key) -> const char* {
          const auto& options = static_cast<PassManager*>(self)->current_->options;
          const auto found = options.find(key);
          return found == options.end() ? nullptr : found->second.c_str();
        },
        .read = [](void* self, const char* artifact) -> hame_text {
          const auto& manager = *static_cast<PassManager*>(self);
          const auto found = manager.artifacts_.find(artifact);
          const bool declared = contains(manager.current_->needs, artifact) ||
                                contains(manager.current_->makes, artifact);
          return declared && found != manager.artifacts_.end() ? borrow(found->second)
                                                               : hame_text{};
        },
        .write =
            [](void* self, const char* artifact, hame_text bytes) {
              static_cast<PassManager*>(self)->written_[artifact].assign(bytes.data,
                                                                         bytes.data + bytes.size);
            },
    };
  }

  const hame_pipeline& request_;
  Registry& registry_;
  const hame_services& services_;
  std::vector<Step> steps_;
  const Step* current_ = nullptr;
  std::map<std::string, std::string_view> artifacts_;
  std::map<std::string, Buffer> owned_;
  std::map<std::string, Buffer> written_;
};

}  // namespace

void run_pipeline(const hame_pipeline& request, Registry& registry,
                  const hame_services& services) {
  PassManager manager(request, registry, services);
  if (!request.check_only) {
    manager.run();
  }
}

}  // namespace hame::core
