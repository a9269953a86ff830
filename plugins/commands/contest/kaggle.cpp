#include "kaggle.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/document/json.hpp>
#include <hame/harness/needs.hpp>
#include <hame/process/spawn.hpp>

#include "typed_json.hpp"

namespace hame::contest {
namespace {

using Words = std::vector<std::string>;

constexpr std::array signs_of_no_answer{"Connection", "timed out", "Server Error", "Kaggle's side",
                                        "report it at"};
constexpr const char* kernel_output = "submission.csv";

// A line such as "Next Page Token = ..." may come first, and "No ... found" stands for none.
Json json_in(const std::string& printed) {
  for (const std::string_view line : lines_of(printed)) {
    if (line.starts_with("No ") && line.ends_with(" found")) {
      return Json::array();
    }
    if (line.starts_with('[') || line.starts_with('{')) {
      if (Json json = Json::parse(line.begin(), std::string_view(printed).end(), nullptr, false);
          !json.is_discarded()) {
        return json;
      }
    }
  }
  throw Error(fmt::format(
      "kaggle printed no JSON; upgrade it with `pip install -U kaggle`: {:.300}", printed));
}

// The rest of the line that starts so, or "".
std::string after(std::string_view start, std::string_view printed) {
  for (const std::string_view line : lines_of(printed)) {
    if (line.starts_with(start)) {
      return std::string(trim(line.substr(start.size())));
    }
  }
  return "";
}

std::string reference_in(std::string_view printed) {
  std::string reference = after("Submission ref:", printed);
  if (reference.empty()) {
    throw Unanswered(fmt::format("the site gave no reference: {:.300}", printed));
  }
  return reference;
}

std::string text_of(const Json& row, const char* key) {
  const Json value = row.value(key, Json());
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : compact(value);
}

std::optional<double> number_in(const Json& row, const char* key) {
  const std::string text = text_of(row, key);
  double number = 0;
  const bool is_read =
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return is_read && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string kernel_settings(std::string_view metadata, const std::string& code_file) {
  // The office has it from a session, and a copy of a deep value would overflow the stack.
  const TypedJson is_within_limits("kernel-metadata.json", metadata);
  Json settings = {{"language", "python"},
                   {"enable_internet", false},
                   {"kernel_type", code_file.ends_with(".ipynb") ? "notebook" : "script"}};
  settings.update(only(Json::parse(metadata),
                       {"language", "kernel_type", "enable_gpu", "enable_tpu", "enable_internet",
                        "machine_shape", "docker_image", "docker_image_pinning_type",
                        "dataset_sources", "kernel_sources", "model_sources"}));
  return compact(settings);
}

Kaggle::Kaggle(const Services& services, std::string slug)
    : services_(services), slug_(std::move(slug)) {
  if (!find_program("kaggle")) {
    throw Error(
        "a leaderboard contest needs `kaggle` on PATH; run `pip install kaggle`, and then `kaggle "
        "auth login`");
  }
}

std::string Kaggle::ask(Words words, double seconds) const {
  const std::string verb = fmt::format("`kaggle {} {}`", words.at(0), words.at(1));
  Variables environment = current_variables();
  for (const auto& [name, value] : variables_with_dotenv()) {
    if (name.starts_with("KAGGLE_")) {
      environment[name] = value;
    }
  }
  // Its warning of a newer version would stand before the JSON.
  words.insert(words.begin(), {"kaggle", "--no-warn"});
  const ProgramResult result =
      run_program({words, environment, "", [&] { return services_.cancelled(); }}, "", seconds);
  if (result.timed_out) {
    throw Unanswered(verb + " did not end in time");
  }
  if (result.exit_code == 0) {
    return result.out;
  }
  const std::string said = fmt::format("{}\n{}", trim(result.out), trim(result.err));
  const std::string message =
      services_.cancelled()
          ? "cancelled"
          : fmt::format("{} failed: {}", verb,
                        trim(said.substr(said.size() - std::min<size_t>(said.size(), 1500))));
  const auto is_said = [&](const char* sign) { return said.contains(sign); };
  if (result.exit_code > 2 || std::ranges::any_of(signs_of_no_answer, is_said)) {
    throw Unanswered(message);
  }
  throw Error(message);
}

std::vector<Page> Kaggle::pages() const {
  std::vector<Page> pages;
  for (const Json& row : json_in(ask(
           {"competitions", "pages", "--competition=" + slug_, "--content", "--format=json"}))) {
    pages.push_back({text_of(row, "name"), text_of(row, "content")});
  }
  return pages;
}

void Kaggle::download(const fs::path& folder) const {
  fs::create_directories(folder);
  ask({"competitions", "download", slug_, "--path=" + folder.native(), "--unzip", "--quiet"}, 0);
}

int Kaggle::daily_limit() const {
  const Json limits = json_in(ask({"competitions", "submission-limits", slug_, "--json"}));
  return limits.value("numToday", 0) + limits.value("numAllowedNow", 0);
}

std::optional<bool> Kaggle::ranks_higher_first() const {
  const Json rows = json_in(
      ask({"competitions", "leaderboard", slug_, "--show", "--format=json", "--page-size=200"}));
  const auto first = rows.empty() ? std::nullopt : number_in(rows.front(), "score");
  const auto last = rows.empty() ? std::nullopt : number_in(rows.back(), "score");
  return first && last && *first != *last ? std::optional(*first > *last) : std::nullopt;
}

std::vector<Listed> Kaggle::submissions() const {
  std::vector<Listed> listed;
  for (const Json& row :
       json_in(ask({"competitions", "submissions", slug_, "--format=json", "--page-size=100"}))) {
    const std::string status = text_of(row, "status");
    listed.push_back({text_of(row, "ref"), text_of(row, "date"), text_of(row, "description"),
                      status.ends_with("COMPLETE") ? State::scored
                      : status.ends_with("ERROR")  ? State::failed
                                                   : State::pending,
                      number_in(row, "publicScore")});
  }
  return listed;
}

std::string Kaggle::why_failed(const std::string& reference) const {
  return after("Error:", ask({"competitions", "submission", reference}));
}

std::string Kaggle::submit_file(const fs::path& file, const std::string& description) const {
  return reference_in(ask({"competitions", "submit", slug_, "--file=" + file.native(),
                           "--message=" + description, "--quiet"},
                          upload_seconds));
}

std::string Kaggle::submit_kernel(const std::string& kernel,
                                  const std::string& description) const {
  const size_t slash = kernel.rfind('/');
  return after(
      "Submission ref:",
      ask({"competitions", "submit", slug_, "--kernel=" + kernel.substr(0, slash),
           "--version=" + kernel.substr(slash + 1), fmt::format("--file={}", kernel_output),
           "--message=" + description, "--quiet"}));
}

std::string Kaggle::push_kernel(const Parcel& parcel, const fs::path& folder) const {
  const std::string owner = after("- username:", ask({"config", "view"}));
  if (!is_slug(owner) || owner == "None") {
    throw Error("`kaggle config view` shows no user name; run `kaggle auth login`");
  }
  // An agent wrote it, so it must not publish code, or write over one of the user's notebooks.
  const std::string name = "hame-" + parcel.sha256().substr(0, 16);
  Json metadata = Json::parse(kernel_settings(parcel.kernel_metadata, parcel.name));
  metadata.update({{"id", owner + "/" + name},
                   {"title", name},
                   {"is_private", true},
                   {"code_file", "code"},
                   {"competition_sources", {slug_}}});
  write_file(folder / "code", parcel.bytes);
  write_file(folder / "kernel-metadata.json", indented(metadata));
  // It exits with 0 after most failures.
  const std::string printed = ask({"kernels", "push", "--path=" + folder.native()});
  const std::string rest = after("Kernel version", printed);
  if (rest.empty() || !is_digit(rest.front())) {
    throw Error(fmt::format("`kaggle kernels push` failed: {:.1500}", trim(printed)));
  }
  return fmt::format("{}/{}/{}", owner, name, std::stoi(rest));
}

KernelRun Kaggle::kernel_run(const std::string& kernel) const {
  const std::string printed = ask({"kernels", "status", kernel});
  const std::string status = after(kernel + " has status", printed);
  if (status.contains("ERROR") || status.contains("CANCEL")) {
    return {true, std::string(trim(fmt::format("the kernel's run ended as {} {}", status,
                                               after("Failure message:", printed))))};
  }
  return {status.contains("COMPLETE")};
}

}  // namespace hame::contest
