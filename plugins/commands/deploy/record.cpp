#include "record.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/harness/codec.hpp>

namespace hame::deploy {

HAME_JSON_FIELDS(Record, schema_version, number, name, state, failure, target, options, variables,
                 branch, commit, harness, build_harness, harness_root, confined, port, url, call,
                 reply, proven_at)

namespace {

constexpr const char* record_name = "deployment.json";

}  // namespace

void Deployment::save() const {
  replace_file(folder / record_name, indented(record), 0666);
}

void Deployment::set_state(const char* state, const std::string& failure) {
  record.state = state;
  record.failure = failure;
  save();
}

fs::path deployments_folder(const campaign::Layout& layout) {
  return layout.records() / "deployments";
}

std::vector<Deployment> read_deployments(const campaign::Layout& layout) {
  std::vector<Deployment> all;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(deployments_folder(layout), none)) {
    const fs::path file = entry.path() / record_name;
    try {
      if (is_digit(entry.path().filename().native().front())) {
        all.push_back({entry, Json::parse(read_file(file)).get<Record>()});
      }
    } catch (const Json::exception& error) {
      throw Error(fmt::format("{} is damaged ({}); mend it, or move its folder away",
                              file.string(), error.what()));
    }
  }
  std::ranges::sort(all, {}, [](const Deployment& each) { return each.record.number; });
  return all;
}

std::string status_json(const Deployment& deployment, const std::string& state) {
  Json json = deployment.record;
  json.update({{"state", state}, {"folder", deployment.folder.native()}});
  return compact(json);
}

}  // namespace hame::deploy
