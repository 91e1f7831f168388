#include "store/local/sorted_names.h"

#include <algorithm>
#include <climits>
#include <functional>
#include <ranges>
#include <utility>

namespace howdah::local {
namespace {

constexpr std::size_t run_bytes = std::size_t{512} << 10;
constexpr std::size_t max_packed_in_memory = std::size_t{16} << 20;
/// How much of a spooled run is read at once. Any packed name is shorter.
constexpr std::size_t refill_bytes = PATH_MAX + 3;

/// How many leading elements two ranges share, up to what one byte can count.
std::size_t shared_length(const auto& one, const auto& other) {
  const auto length = std::ranges::mismatch(one, other).in1 - one.begin();
  return std::min<std::size_t>(static_cast<std::size_t>(length), UCHAR_MAX);
}

}  // namespace

void SortedNames::add(std::string_view name) {
  loose_.append(name).push_back('\0');
  if (loose_.size() >= run_bytes) pack_run();
}

void SortedNames::finish() {
  if (!loose_.empty()) pack_run();
  loose_.shrink_to_fit();
}

void SortedNames::pack_run() {
  std::vector<std::string_view> names;
  for (std::size_t start = 0; start < loose_.size(); start += names.back().size() + 1) {
    names.emplace_back(&loose_[start]);
  }
  std::ranges::sort(names);

  Run run;
  std::string_view previous;
  for (const std::string_view name : names) {
    const std::size_t start = shared_length(name, previous);
    const std::size_t end = shared_length(name.substr(start) | std::views::reverse,
                                          previous.substr(start) | std::views::reverse);
    run.packed.push_back(static_cast<char>(start));
    run.packed.push_back(static_cast<char>(end));
    run.packed.append(name.substr(start, name.size() - start - end)).push_back('\0');
    previous = name;
  }
  packed_bytes_ += run.packed.size();
  if (packed_bytes_ > max_packed_in_memory) {
    run.spooled_begin = spool_.size();
    spool_.append(run.packed);
    run.spooled_end = spool_.size();
    run.packed.clear();
  }
  run.packed.shrink_to_fit();
  run.advance(spool_);
  runs_.push_back(std::move(run));
  std::ranges::push_heap(runs_, std::greater(), &Run::first);
  loose_.clear();
}

void SortedNames::Run::advance(const Spool& spool) {
  if (spooled_begin < spooled_end && packed.size() - position < refill_bytes) {
    const std::uint64_t until = std::min<std::uint64_t>(spooled_end, spooled_begin + refill_bytes);
    packed.erase(0, std::exchange(position, 0));
    spool.read(std::exchange(spooled_begin, until), until,
               [this](std::string_view bytes) { packed += bytes; });
  }
  const std::size_t start = static_cast<unsigned char>(packed[position]);
  const std::size_t end = static_cast<unsigned char>(packed[position + 1]);
  const std::string_view middle(&packed[position + 2]);
  first.replace(start, first.size() - start - end, middle);
  position += middle.size() + 3;
}

std::string SortedNames::take() {
  std::ranges::pop_heap(runs_, std::greater(), &Run::first);
  Run& run = runs_.back();
  std::string name = run.first;
  if (run.ended()) {
    runs_.pop_back();
  } else {
    run.advance(spool_);
    std::ranges::push_heap(runs_, std::greater(), &Run::first);
  }
  return name;
}

}  // namespace howdah::local
