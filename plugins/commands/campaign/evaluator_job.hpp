// One run of an evaluator, as a job of the campaign's runner.
#pragma once

#include "lane.hpp"
#include "stand.hpp"

namespace hame::campaign {

struct EvaluatorRun {
  const Attempt& attempt;
  std::string name;  // among the attempt's runs; it decides the seed
  fs::path evaluator;
  std::string command;
};

struct Output {
  JobStatus status;
  std::string out;
  std::string err;
};

// Takes over the job that a killed engine started for this run, if there is one. A job that the
// cluster loses is started again from a clean checkout, and if that keeps happening, this throws.
std::pair<Stand, Output> run_evaluator(Lane& lane, const EvaluatorRun& run);

}  // namespace hame::campaign
