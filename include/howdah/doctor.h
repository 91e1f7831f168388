// Why a cluster does not answer. docs/commands/doctor.md lists the checks.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "howdah/client.h"
#include "howdah/entry.h"
#include "howdah/error.h"

namespace howdah {

struct DoctorOptions {
  /// Chooses the cluster; by default that of fs.defaultFS. If it is a file, the DataNodes of its
  /// first block are the ones probed.
  std::string path;
  /// How long each probe may take. Those of one kind run at the same time.
  std::chrono::milliseconds timeout{5000};
};

enum class Verdict : std::uint8_t {
  ok,
  /// Commands work, but something is amiss.
  warning,
  /// Commands fail, or some of them do.
  failed,
  /// It could not be looked at.
  skipped,
};

/// One thing that was looked at. No field holds a secret.
struct Finding {
  /// "connection", "configuration", "variable", "setting", "identity", "cluster", "ticket",
  /// "token", "namenode", "path", "datanode", "kms" or "database".
  std::string check;
  /// The file, key, user or address.
  std::string subject;
  Verdict verdict = Verdict::ok;
  /// A value, a state, or the cause of a failure.
  std::string message;
  /// Where a value came from.
  std::string source;
  /// What to do about it; empty if the verdict is `ok`.
  std::string mend;
  /// Of a ticket; for a token, when it can no longer be renewed.
  std::optional<Timestamp> expires;
  /// What a probe failed with.
  std::optional<Error> error;
};

using OnFinding = std::function<void(const Finding&)>;

/// Reports the settings and the identity that `client` has for the path, and probes the servers,
/// changing nothing. A broken set-up gives findings and no exception. `on_finding` runs on the
/// calling thread. Returns whether no check has `failed`.
bool doctor(const Client& client, const DoctorOptions& options, const OnFinding& on_finding);

}  // namespace howdah
