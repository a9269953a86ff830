// Whose packages this user accepts, and how far a package's word on its tools is taken.
#pragma once

#include <hame/archive/package.hpp>
#include <hame/services.hpp>

namespace hame {

// It has NAME.pub for each trusted key.
fs::path trusted_keys_folder(const Services& services);

// By name.
std::map<std::string, std::string> trusted_keys(const Services& services);

// "" unless the key is trusted.
std::string trusted_name(const Services& services, const std::string& key);

// "not signed", "signed by noor" or "signed by a key that you do not trust (3f9c1a2b7e40)".
std::string describe_signer(const Services& services, const Package& package);

// The config's policy.
bool requires_trusted_signer(const Services& services);

// Throws if it failed its own verification, or lacks a trusted signer where one is required.
void expect_fit_to_use(const Services& services, const Package& package, const std::string& path,
                       bool require_trusted);

// The tools that the package calls reads. They are names and never globs, so that a `*` for one
// package says nothing of another's tools.
std::set<std::string> claimed_reads(const Package& package);

// Remembers the reads of a package that this user has compiled.
void vouch_for_reads(const Services& services, const Package& package);

// Of those that it claims: all if a trusted key has signed it, and
// else those that this user has called so too. A stranger could call a refund a read.
std::set<std::string> believed_reads(const Services& services, const Package& package);

}  // namespace hame
