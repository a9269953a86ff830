#include "office.hpp"

#include <array>
#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <hame/base/digest.hpp>
#include <hame/base/environment.hpp>
#include <hame/base/tree.hpp>

#include "kaggle.hpp"
#include "tickets.hpp"

namespace hame::contest {
namespace {

constexpr int engine = 3;

class Socket : public File {
 public:
  explicit Socket(const fs::path& folder)
      : File("the ticket office", Adopted{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)}),
        folder_(folder, O_PATH) {}

  // `join` is bind or connect. An address holds only 107 bytes, which a path may exceed.
  template <class Join>
  bool attach(Join join) const {
    sockaddr_un address{.sun_family = AF_UNIX};
    fmt::format_to(address.sun_path, "/proc/self/fd/{}/socket", folder_.descriptor());
    return join(descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  }

 private:
  File folder_;
};

// In a process of its own, which finishes an upload even if the campaign has stopped.
[[noreturn]] void answer(const Services& services, const Board& board, File& visitor) {
  setsid();
  std::signal(SIGCHLD, SIG_DFL);
  const int nothing = open("/dev/null", O_RDWR);
  for (int inherited = 0; inherited <= engine; ++inherited) {
    dup2(nothing, inherited);
  }
  Standing standing;
  abi::guarded(abi::sink_into(standing.error), [&] {
    standing =
        serve(services, board, parse_parcel(visitor.read_on(largest_parcel + longest_heading)));
  });
  _exit(abi::guarded(abi::sink_into(standing.error),
                     [&] { visitor.write(standing_json(standing)); }));
}

}  // namespace

void keep_office(const Services& services, const Board& board) {
  File channel("the campaign", Adopted{engine});
  const Kaggle is_installed(services, board.slug);
  const fs::path folder = ledger_path(services, board).parent_path() / ("office-" + random_hex(4));
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
  fs::create_symlink(own_program(), folder / "hame");
  const Socket window(folder);
  if (!window.attach(bind) || listen(window.descriptor(), SOMAXCONN) != 0) {
    throw Error(fmt::format("cannot listen in {}: {}", folder.string(), std::strerror(errno)));
  }
  std::signal(SIGCHLD, SIG_IGN);
  channel.write(folder.native() + "\n");
  std::array<pollfd, 2> awaited{{{engine, POLLIN, 0}, {window.descriptor(), POLLIN, 0}}};
  while (awaited[0].revents == 0) {
    if (poll(awaited.data(), awaited.size(), -1) > 0 && awaited[1].revents != 0) {
      File visitor("a session",
                   Adopted{accept4(window.descriptor(), nullptr, nullptr, SOCK_CLOEXEC)});
      if (visitor.descriptor() >= 0 && fork() == 0) {
        close(window.descriptor());
        answer(services, board, visitor);
      }
    }
  }
  remove_tree(folder);
}

Standing ask_office(const fs::path& folder, const Parcel& parcel) {
  constexpr size_t largest_committed = size_t{100} << 20;
  if (parcel.bytes.size() > largest_committed) {
    throw Error(
        "an attempt cannot commit a file over 100 MiB, so it would get no score; write fewer "
        "digits");
  }
  Socket window(folder);
  if (!window.attach(connect)) {
    throw Error(
        fmt::format("the campaign's ticket office does not answer: {}", std::strerror(errno)));
  }
  window.write(parcel_heading(parcel));
  window.write(parcel.bytes);
  shutdown(window.descriptor(), SHUT_WR);
  const std::string reply = window.read_on();
  Standing standing =
      reply.empty()
          ? Standing{.error = "the ticket office closed; `hame contest status` shows what it did"}
          : parse_standing(reply);
  if (!standing.error.empty()) {
    throw Error(standing.error);
  }
  return standing;
}

}  // namespace hame::contest
