// `hame package eval`
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/compiler/flags.hpp>
#include <hame/run/flags.hpp>
#include <hame/run/questions.hpp>
#include <hame/trial/figures.hpp>

namespace hame::package {
namespace {

constexpr const char* summary = "Score a package, or a pipeline, on episodes that it has not seen";

struct Request {
  std::string package;
  std::string capture;
  std::string against;
  CompilerOptions compiler;
  trial::TrialOptions trial;
  ModelChoice model;
  size_t most_picks = 200;
};

// The first pipeline's options, with these flags over them. A bare list is one of passes.
CompilerOptions other_pipeline(const Request& request) {
  CompilerOptions options{request.compiler.name, request.compiler.read_only,
                          request.compiler.min_reward, request.compiler.assume_success,
                          stock_passes};
  CLI::App app;
  add_compiler_flags(app, options);
  try {
    app.parse(request.against == "stock"         ? ""
              : request.against.starts_with('-') ? request.against
                                                 : "--passes=" + request.against);
  } catch (const CLI::Error& error) {
    throw UsageError(fmt::format("--against: {}; give `stock`, passes or flags of `hame compile`",
                                 error.what()));
  }
  return options;
}

trial::Trial try_pipelines(const Services& services, const Request& request,
                           const ValueTable& values) {
  std::vector<Compiler> compilers{{services, request.compiler, values}};
  compilers.front().check({package_artifact});
  if (!request.against.empty()) {
    const Compiler& other = compilers.emplace_back(services, other_pipeline(request), values);
    try {
      other.check({package_artifact});
    } catch (const Error& error) {
      throw Error(fmt::format("--against starts from the stock pipeline, without the config: {}",
                              error.what()),
                  error.code);
    }
  }
  return trial::cross_validate(compilers, compilers.front().read_capture(request.capture),
                               request.trial);
}

trial::Trial try_packages(const Services& services, Request request, const ValueTable& values) {
  std::vector<Package> packages;
  for (const std::string& path : {request.package, request.against}) {
    if (!path.empty()) {
      std::ranges::copy(packages.emplace_back(read_package(path, values)).read_only(),
                        std::back_inserter(request.compiler.read_only));
    }
  }
  const Compiler compiler(services, request.compiler, values);
  return trial::hold_out(packages, compiler, compiler.read_capture(request.capture),
                         request.trial);
}

void evaluate(const Services& services, Request request) {
  if (request.capture.empty() && !fs::is_regular_file(request.package)) {
    if (request.package.ends_with(".jdsl")) {
      throw Error("there is no package " + request.package);
    }
    request.capture = std::exchange(request.package, "");
  }
  if (request.capture.empty()) {
    throw UsageError(
        "name the episodes to score with --capture ID; see `hame package eval --help`");
  }
  size_t picks = 0;
  if (!request.model.id.empty()) {
    request.trial.pick = [&](const Procedure& procedure, const Signature& signature,
                             const Blackboard& board, Value recorded) {
      if (signature.is_react || picks == request.most_picks) {
        return std::optional<bool>();
      }
      services.progress("asking the model", picks++, request.most_picks);
      return std::optional(
          Questioner(services, request.model, procedure).predict(signature, board).value ==
          recorded);
    };
  }
  const ValueTable table;
  const trial::Trial trial = request.package.empty() ? try_pipelines(services, request, table)
                                                     : try_packages(services, request, table);
  services.progress("", 1, 1);
  if (trial.baseline.empty()) {
    throw Error(
        trial.tasks == 0
            ? fmt::format("the capture '{}' has no successful episode; label some with `hame "
                          "capture outcome`, or pass --assume-success",
                          request.capture)
            : "all successful episodes are of one task or one customer, so none can be held out; "
              "give them different `task` names, or score a package on another capture");
  }
  const Value figures = trial::figures_of(trial, table);
  if (request.compiler.json) {
    print_json(figures);
    return;
  }
  fmt::print(
      "{} of {}, {}{}.\n", counted(trial.baseline.size(), "successful episode"),
      counted(trial.tasks, "task"),
      trial.folds == 0 ? "which must not be those that it was compiled from"
                       : fmt::format("in {} folds split by task", trial.folds),
      picks == 0 ? "" : fmt::format("; {} for {}", counted(picks, "question"), request.model.id));
  trial::print_figures(figures);
  if (request.package.empty() && request.compiler.read_only.empty() &&
      figures["package"]["calls_served"]["value"].number() == 0) {
    fmt::print("Only reads can be habits. Name them with --read-only, as for `hame compile`.\n");
  }
}

struct EvalCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame package eval");
    Request request{.compiler = configured_options(services)};
    app.add_option("PACKAGE", request.package,
                   "With none, the pipeline is cross-validated on the capture");
    app.add_option("-c,--capture", request.capture, "The episodes")->type_name("ID");
    app.add_option("--folds", request.trial.folds, "For cross-validation (5)")
        ->check(from_to(2, 100));
    app.add_option("--sample", request.trial.most_episodes, "Use at most so many episodes")
        ->check(from_to(2, 100'000'000));
    app.add_option("--against", request.against,
                   "Another package; or `stock`, passes, or quoted flags for another pipeline");
    app.add_option("--prompt-tokens", request.trial.prompt_tokens,
                   "The system prompt and tool schemas of each request (2000)")
        ->check(CLI::NonNegativeNumber.description(""));
    add_model_flags(app, request.model);
    app.add_option("--most-picks", request.most_picks, "The most questions for the model (200)");
    add_compiler_flags(app, request.compiler);
    app.callback([&] { evaluate(services, request); });
    run_command_line(app, arguments.subspan(1));
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::package

HAME_COMMAND(hame::package::EvalCommand, "package-eval", hame::package::summary);
