// Joins the spans of one conversation into an episode. A call may show in a model's span, in a
// tool's, or in both, and instrumentation that is stacked repeats a model's span.
#pragma once

#include <hame/logs/episode_events.hpp>

#include "span.hpp"

namespace hame::otel {

inline constexpr const char* how_to_record_content =
    "record it by setting OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true (or SPAN_ONLY, "
    "with "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental), OPENINFERENCE_HIDE_INPUTS=false "
    "or "
    "TRACELOOP_TRACE_CONTENT=true, whichever your instrumentation reads";

// Rejects each tool's span whose arguments are nowhere.
std::vector<NewEvent> events_of(std::vector<Span>& spans, Values values,
                                const ImportTarget& target);

}  // namespace hame::otel
