#pragma once

#include <chrono>
#include <utility>

#include "base/detached.h"

namespace howdah::hadoop {

/// Runs `work`, which may wait for the KDC, under a deadline and cancellation: the Kerberos library
/// has neither. `work` may outlive the call, so it must own all that it uses.
template <class Work>
auto with_kdc_deadline(Work work) {
  return run_detached(Clock::now() + std::chrono::seconds(60),
                      {ErrorCode::authentication, "the KDC does not answer; check krb5.conf"},
                      std::move(work));
}

}  // namespace howdah::hadoop
