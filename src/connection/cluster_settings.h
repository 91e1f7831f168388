// From a client's options and the environment to what a Hadoop client needs.
#pragma once

#include <cstdint>
#include <string>

#include "hadoop/conf/configuration.h"
#include "hadoop/identity.h"
#include "howdah/client.h"

namespace howdah {

/// Whether Hadoop's variables, and its usual directories, stand in for what the options leave open.
/// For a saved connection they do not: they may be another cluster's.
enum class Ambient : std::uint8_t { used, ignored };

/// Where site files are looked for when no `conf` is given; empty if there is no such place.
std::string ambient_conf_directory();

/// The site files, then `settings`, then `fs`. Throws if a place that was named is missing.
hadoop::Configuration load_configuration(const ClientOptions& options, Ambient ambient);
/// The same, but `into` keeps what was read before an error.
void load_configuration(const ClientOptions& options, Ambient ambient, hadoop::Configuration& into);

/// Throws `usage` for options that contradict each other. It reads no file.
void check_identity_options(const ClientOptions& options);

/// What `password_file`, or else `password_env`, holds. Throws `configuration` if that is nothing.
std::string password_of(const ClientOptions& options);

hadoop::Identity choose_identity(const ClientOptions& options,
                                 const hadoop::Configuration& configuration, Ambient ambient);

}  // namespace howdah
