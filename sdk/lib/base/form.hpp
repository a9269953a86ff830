// Prompts and pages are files with blanks in them.
#pragma once

#include <map>
#include <string>

namespace hame {

using Blanks = std::map<std::string, std::string, std::less<>>;

// Fills each `{{name}}` of the form. What is filled in is never read as a form itself.
std::string fill_form(std::string_view form, const Blanks& blanks);

}  // namespace hame
