#include "hadoop/client/write_window.h"

#include <chrono>
#include <utility>

namespace howdah::hadoop {
namespace {

/// The rate that a window should not hold a writer below.
constexpr double bytes_per_second = 2e9;

Allowance& widening() {
  // Never destroyed: a transfer may outlive `main`.
  static auto* const allowance = new PerProcess<Allowance>();
  return allowance->get(std::size_t{48} << 20U);
}

}  // namespace

std::size_t WriteWindow::fit_to(const Pipeline& pipeline) {
  if (size() >= settings_.widest_window || pipeline.unacknowledged() <= size()) return size();
  const std::chrono::duration<double> round_trip = pipeline.round_trip();
  if (static_cast<double>(size() * settings_.packet_size) < round_trip.count() * bytes_per_second) {
    if (auto share = widening().try_take(settings_.packet_size)) {
      widenings_.push_back(std::move(share));
    }
  }
  return size();
}

}  // namespace howdah::hadoop
