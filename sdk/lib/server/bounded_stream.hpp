// cpp-httplib keeps a request's lines and headers however long and many they are, so it is given
// a stream that ends.
#pragma once

#include <httplib.h>

namespace hame {

class BoundedStream : public httplib::Stream {
 public:
  BoundedStream(httplib::Stream& inner, size_t allowance) : inner_(inner), left_(allowance) {}

  void allow(size_t bytes) { left_ = bytes; }

  // Then nothing more is written either, so that the caller can say why.
  bool was_overrun() const { return was_overrun_; }

  ssize_t read(char* into, size_t size) override {
    was_overrun_ = was_overrun_ || left_ == 0;
    const ssize_t count = was_overrun_ ? -1 : inner_.read(into, std::min(size, left_));
    left_ -= static_cast<size_t>(std::max<ssize_t>(count, 0));
    return count;
  }

  ssize_t write(const char* bytes, size_t size) override {
    return was_overrun_ ? -1 : inner_.write(bytes, size);
  }

  bool is_readable() const override { return inner_.is_readable(); }
  bool is_writable() const override { return inner_.is_writable(); }
  socket_t socket() const override { return inner_.socket(); }

  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_remote_ip_and_port(ip, port);
  }

  void get_local_ip_and_port(std::string& ip, int& port) const override {
    inner_.get_local_ip_and_port(ip, port);
  }

 private:
  httplib::Stream& inner_;
  size_t left_;
  bool was_overrun_ = false;
};

}  // namespace hame
