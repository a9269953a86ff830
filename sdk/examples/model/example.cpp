// A model that needs no server: it gives each question the first answer that its schema allows.
// A real one would send `request` on, for which the block hame::http has a client.
#include <hame/model.hpp>

namespace {

struct FirstAnswer {
  static hame::ModelMessage complete(const hame::Services&, const hame::ModelRequest& request) {
    const hame::ValueTable make;
    const hame::Value schema = make.try_parse(request.schema)["properties"]["answer"];
    const std::string_view type = schema["type"].text();
    const hame::Value answer = schema["enum"]      ? schema["enum"].at(0)
                               : type == "boolean" ? make.boolean(false)
                               : type == "integer" ? make.number(0)
                                                   : make.string("I cannot tell.");
    return {"assistant", hame::to_json(make.object({{"answer", answer}}))};
  }
};

}  // namespace

HAME_MODEL(FirstAnswer, "example", "Give the first answer that is allowed");
