// A child process that is spoken to line by line, over a socket that it has as descriptor 3.
// Its stdout goes to stderr, so nothing that it prints can pass for an answer or for output.
#pragma once

#include <optional>

#include <sys/types.h>

#include <hame/process/line_stream.hpp>
#include <hame/services.hpp>

namespace hame {

class Child {
 public:
  // `command[0]` is looked for on PATH.
  Child(const Services& services, const std::vector<std::string>& command);
  // A process that something else started, at the other end of this socket.
  Child(const Services& services, int socket)
      : services_(services), socket_(socket), lines_(socket) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Closes the socket, and kills the child if it does not then end soon. If the work was
  // cancelled, what the child started is killed with it.
  ~Child();

  // If the child has ended, that shows in the next `read_line`.
  void write_line(std::string line) const;

  // Nothing if the child has ended. Throws if the user cancels.
  std::optional<std::string> read_line();

 private:
  Services services_;
  int socket_ = -1;
  pid_t pid_ = -1;
  LineStream lines_;
};

}  // namespace hame
