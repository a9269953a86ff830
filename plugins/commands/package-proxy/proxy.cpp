// `hame package proxy`
#include <fmt/format.h>

#include <hame/archive/trust.hpp>
#include <hame/base/command_line.hpp>
#include <hame/habit/tool_names.hpp>
#include <hame/value/json.hpp>

#include "gateway.hpp"

namespace hame::proxy {
namespace {

constexpr const char* summary =
    "Stand between an agent and its model, and make its habitual reads";

struct Options {
  std::string package;
  std::string upstream;
  bool require_trusted = false;
  std::vector<std::string> read_only;
  int port = 8080;
  bool is_shadow = false;
  std::string capture;
  bool json = false;
};

// A stranger could call a refund a read, but cannot choose what the user's own tools are named.
habit::Habits load_habits(const Services& services, const Options& options, std::string& warning) {
  if (options.package.empty()) {
    return {};
  }
  const ValueTable table;
  const Package package = read_package(options.package, table);
  expect_fit_to_use(services, package, options.package, options.require_trusted);
  habit::Habits habits = habit::read_habits(package.habits, options.package);
  const std::set<std::string> believed = believed_reads(services, package);
  std::set<std::string> doubted;
  std::erase_if(habits.habits, [&](const habit::Habit& habit) {
    const bool is_read = believed.contains(habit.tool) ||
                         matches_any(options.read_only, habit.tool) ||
                         habit::is_named_like_a_read(habit.tool);
    if (!is_read) {
      doubted.insert(printable(habit.tool));
    }
    return !is_read;
  });
  if (!doubted.empty()) {
    warning = fmt::format(
        "warning: the habits for {} are off, since only the package says that they change "
        "nothing; "
        "if that is so, pass --read-only {}",
        counted(doubted.size(), "tool"), shell_word(fmt::to_string(fmt::join(doubted, ","))));
  }
  return habits;
}

constexpr size_t largest_body = size_t{1} << 30;

void add_routes(LoopbackServer& server, Gateway& gateway) {
  const auto answer = [&gateway](const httplib::Request& request, std::string body,
                                 httplib::Response& response) {
    const char* why = request.get_header_value("Origin") == "null"
                          ? "requests from web pages are refused"
                          : why_not_local(request);
    if (why || !request.target.starts_with('/')) {
      set_error(response, 403, why ? why : "the path must start with /");
    } else {
      gateway.handle(request, std::move(body), response);
    }
  };
  const auto handle = [answer](const httplib::Request& request, httplib::Response& response) {
    answer(request, "", response);
  };
  // The server's own limit does not hold for a body in chunks.
  const auto read_and_handle = [answer](const httplib::Request& request,
                                        httplib::Response& response,
                                        const httplib::ContentReader& read) {
    std::string body;
    if (read([&](const char* data, size_t size) {
          return body.append(data, size).size() <= largest_body;
        })) {
      answer(request, std::move(body), response);
    } else if (body.size() > largest_body) {
      set_error(response, 413, "the body is over 1 GiB");
    }
  };
  constexpr int patience_seconds = 600;
  server.set_payload_max_length(largest_body)
      .set_read_timeout(patience_seconds)
      .set_write_timeout(patience_seconds);
  server.set_pre_routing_handler(
      [handle](const httplib::Request& request, httplib::Response& response) {
        Upstream::keep_raw(const_cast<httplib::Request&>(request));
        // The server would wait for a body that such a request does not have.
        if (request.has_header("Content-Length") || request.has_header("Transfer-Encoding")) {
          return httplib::Server::HandlerResponse::Unhandled;
        }
        handle(request, response);
        return httplib::Server::HandlerResponse::Handled;
      });
  server.Get(".*", handle)
      .Post(".*", read_and_handle)
      .Put(".*", read_and_handle)
      .Patch(".*", read_and_handle)
      .Delete(".*", read_and_handle)
      .Options(".*", handle);
}

void serve(const Services& services, const Options& options) {
  using namespace std::chrono_literals;
  if (options.package.empty() && options.capture.empty()) {
    throw UsageError("name a package, or pass --capture ID to record the traffic for one");
  }
  if (!options.upstream.starts_with("http://") && !options.upstream.starts_with("https://")) {
    throw UsageError("--upstream is the provider's base URL, such as https://HOST/v1");
  }
  std::string warning;
  habit::Habits habits = load_habits(services, options, warning);
  const std::string known = counted(habits.habits.size(), "habit");
  if (habits.habits.empty() && warning.empty() && !options.package.empty()) {
    services.log(
        fmt::format("warning: {} has no habits, so all is forwarded; `hame compile` needs "
                    "--read-only for them",
                    options.package));
  }
  // Some providers give their base URL with no path, and their clients add it.
  std::string upstream(trim(options.upstream, "/"));
  upstream += std::ranges::count(upstream, '/') == 2 ? "/v1" : "";
  Gateway gateway(services, std::move(habits), upstream, options.is_shadow, options.capture);
  {
    LoopbackServer server(largest_body);
    add_routes(server, gateway);
    const std::string url = server.start("127.0.0.1", options.port);
    services.log(fmt::format("Listening on {0}/v1, with {1}{2}. {0}/hame/stats has the savings.",
                             url, known, options.is_shadow ? " that are only measured" : ""));
    if (!warning.empty()) {
      services.log(warning);
    }
    std::string shown = gateway.tally().describe();
    for (int tick = 1; !services.cancelled(); ++tick, std::this_thread::sleep_for(50ms)) {
      if (tick % 1200 == 0 && std::exchange(shown, gateway.tally().describe()) != shown) {
        services.log(shown);
      }
    }
  }
  const ValueTable make;
  fmt::print("{}\n", options.json ? to_pretty_json(gateway.tally().to_value(make))
                                  : gateway.tally().describe());
}

struct ProxyCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame package proxy");
    Options options;
    app.add_option("PACKAGE", options.package, "With none, it only records");
    app.add_option("--upstream", options.upstream, "The provider's base URL")
        ->required()
        ->type_name("URL");
    add_require_trusted_flag(app, options.require_trusted);
    add_read_only_flag(app, options.read_only, "Tools that you know to change nothing");
    app.add_option("--port", options.port, "On loopback; 0 for any free one")
        ->check(from_to(0, 65535))
        ->capture_default_str();
    app.add_flag("--shadow", options.is_shadow,
                 "Forward everything, and measure what would be saved");
    app.add_option("-c,--capture", options.capture, "Record the conversations in this capture")
        ->check(refuse_empty)
        ->type_name("ID");
    add_json_flag(app, options.json);
    app.callback([&] { serve(services, options); });
    run_command_line(app, arguments.subspan(1));
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::proxy

HAME_COMMAND(hame::proxy::ProxyCommand, "package-proxy", hame::proxy::summary);
