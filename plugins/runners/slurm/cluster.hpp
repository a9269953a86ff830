// Slurm's own programs: sbatch, squeue and scancel.
#pragma once

#include <hame/base/environment.hpp>
#include <hame/services.hpp>

namespace hame::slurm {

// Slurm may yet have done what it was asked.
struct Unreachable : Error {
  using Error::Error;
};

// Throws unless the cluster would take a job with the config's resources.
void test_request(const Services& services, double seconds);

struct Batch {
  std::string name;
  std::string script;
  std::vector<std::string> arguments;
  Variables environment;
  double seconds = 0;
};

// Returns the job's id.
std::string submit(const Services& services, const Batch& batch);

// The state of each job of that name that Slurm still remembers, by id. Nothing if it does not
// answer.
std::optional<std::map<std::string, std::string>> states_of(const std::string& name);

bool is_over(std::string_view state);

// False if Slurm does not answer.
bool cancel_all(const std::string& name);

}  // namespace hame::slurm
