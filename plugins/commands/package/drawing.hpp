// A package as one HTML page.
#pragma once

#include <hame/archive/package.hpp>
#include <hame/base/table.hpp>
#include <hame/habit/habits.hpp>

namespace hame::package {

std::string draw_package(const Package& package, const habit::Habits& habits,
                         const TableRows& facts);

}  // namespace hame::package
