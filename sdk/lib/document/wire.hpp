// For the one source of a library that defines what <hame/codec.hpp> declares.
#pragma once

#include <hame/codec.hpp>
#include <hame/document/json.hpp>

template <class Struct>
std::string hame::abi::to_wire(const Struct& value) {
  return compact(value);
}

template <class Struct>
Struct hame::abi::from_wire(std::string_view json) {
  return Json::parse(json).get<Struct>();
}

#define HAME_WIRE_STRUCT(Struct)                    \
  template std::string abi::to_wire(const Struct&); \
  template Struct abi::from_wire<Struct>(std::string_view);
