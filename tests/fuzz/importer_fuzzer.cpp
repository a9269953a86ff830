#include "events.hpp"

void hame::fuzzing::fuzz(std::string_view input) {
  static const std::vector<PluginInfo> hosts = services().list("host");
  const auto [name, log] = plugin_and_rest(input);
  const bool is_host = std::ranges::contains(hosts, name, &PluginInfo::name);
  const auto& importer =
      services().find<hame_importer>(is_host ? "host" : "importer", name, HAME_IMPORTER_INTERFACE);
  importer.recognises(abi::borrow(log));
  std::string error;
  importer.read(services().table(), as_file(log).c_str(), &checking_target, abi::sink_into(error));
}
