#include "rows/stored/partitioner.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <set>
#include <utility>

namespace howdah::rows {
namespace {

using Shares = std::vector<Parcel::Share>;
using Group = std::vector<Parcel>;

/// Allows for rounding.
bool is_all(double fraction) { return fraction > 0.99999; }

void add_share(Shares& shares, std::uint32_t place, double fraction) {
  auto found = std::ranges::find(shares, place, &Parcel::Share::place);
  if (found == shares.end()) found = shares.insert(found, {.place = place});
  found->fraction += static_cast<float>(fraction);
}

/// The parcels, by their index, that one host or rack could give to a partition.
struct Stock {
  /// By length.
  std::set<std::pair<std::uint64_t, std::size_t>> whole;
  /// Some may have been used up through another stock.
  std::deque<std::size_t> splittable;
  std::uint64_t bytes = 0;
};

/// Deals parcels out to groups. Each group aims at an even share of what is then left, so one
/// that comes out large or small is made up for by those after it.
class Dealer {
 public:
  Dealer(std::vector<Parcel> parcels, std::size_t count)
      : parcels_(std::move(parcels)), groups_left_(count) {
    for (const Parcel& parcel : parcels_) bytes_left_ += parcel.piece.length;
  }

  std::vector<Group> deal() && {
    Group empty_files;
    for (const Parcel& parcel : parcels_) {
      if (parcel.piece.length == 0) empty_files.push_back(parcel);
    }
    deal_giants();
    deal_by(&Parcel::hosts);
    deal_by(&Parcel::racks);
    deal_rest();
    if (groups_.empty() && !empty_files.empty()) groups_.emplace_back();
    for (Parcel& file : empty_files) groups_.front().push_back(std::move(file));
    return std::move(groups_);
  }

 private:
  [[nodiscard]] std::uint64_t target() const {
    return (bytes_left_ + groups_left_ - 1) / groups_left_;
  }
  [[nodiscard]] bool can_fill(const Stock& stock) const {
    return bytes_left_ > 0 && stock.bytes >= target();
  }

  /// A file that cannot be cut and is past the target gets a group to itself.
  void deal_giants() {
    restock(nullptr);
    const auto& whole = stocks_.front().whole;
    while (!whole.empty() && whole.rbegin()->first >= target()) {
      const auto [length, index] = *whole.rbegin();
      groups_.push_back({take(index, length)});
      --groups_left_;
    }
  }

  /// Places take turns, so that the work spreads over them. Those with least to choose from start.
  void deal_by(Shares Parcel::* level) {
    restock(level);
    std::vector<Stock*> turns;
    turns.reserve(stocks_.size());
    for (Stock& stock : stocks_) turns.push_back(&stock);
    std::ranges::stable_sort(turns, {}, &Stock::bytes);
    while (!turns.empty()) {
      for (Stock* stock : turns) {
        if (can_fill(*stock)) fill_from(*stock);
      }
      std::erase_if(turns, [this](const Stock* stock) { return !can_fill(*stock); });
    }
  }

  void deal_rest() {
    // In rack order, so that a group spans few of them.
    std::ranges::stable_sort(parcels_, {}, [](const Parcel& parcel) {
      return parcel.racks.empty() ? 0 : parcel.racks.front().place;
    });
    restock(nullptr);
    while (bytes_left_ > 0) fill_from(stocks_.front());
  }

  void fill_from(Stock& stock) {
    Group& group = groups_.emplace_back();
    std::uint64_t room = target();
    const auto add = [&](std::size_t index, std::uint64_t length) {
      group.push_back(take(index, length));
      room -= std::min(room, length);
    };
    for (auto past = stock.whole.lower_bound({room + 1, 0}); past != stock.whole.begin();
         past = stock.whole.lower_bound({room + 1, 0})) {
      // Of several of one length, the first: files that are neighbours then stay so.
      const auto [length, index] = *stock.whole.lower_bound({std::prev(past)->first, 0});
      add(index, length);
    }
    while (room > 0 && !stock.splittable.empty()) {
      const std::size_t index = stock.splittable.front();
      const std::uint64_t length = parcels_[index].piece.length;
      if (length <= room) stock.splittable.pop_front();
      if (length > 0) add(index, std::min(length, room));
    }
    if (!stock.whole.empty()) {
      const auto [length, index] = *stock.whole.begin();
      if (group.empty() || length < 2 * room) add(index, length);
    }
    --groups_left_;
  }

  /// Takes the first `length` bytes of a parcel.
  Parcel take(std::size_t index, std::uint64_t length) {
    Parcel& rest = parcels_[index];
    for_each_stock(rest, [&](Stock& stock) {
      stock.whole.erase({length, index});
      stock.bytes -= length;
    });
    Parcel taken = rest;
    taken.piece.length = length;
    rest.piece.offset += length;
    rest.piece.length -= length;
    bytes_left_ -= length;
    return taken;
  }

  void restock(Shares Parcel::* level) {
    level_ = level;
    stocks_.assign(1, {});
    for (std::size_t index = 0; index < parcels_.size(); ++index) add_to_stocks(index);
  }

  void add_to_stocks(std::size_t index) {
    const Parcel& parcel = parcels_[index];
    if (parcel.piece.length == 0) return;
    for_each_stock(parcel, [&](Stock& stock) {
      stock.bytes += parcel.piece.length;
      if (parcel.splittable) return stock.splittable.push_back(index);
      stock.whole.emplace(parcel.piece.length, index);
    });
  }

  /// Visits the stocks of the places that hold all of `parcel`.
  void for_each_stock(const Parcel& parcel, const auto& visit) {
    if (level_ == nullptr) return visit(stocks_.front());
    for (const Parcel::Share& share : parcel.*level_) {
      if (!is_all(share.fraction)) continue;
      if (share.place >= stocks_.size()) stocks_.resize(share.place + 1);
      visit(stocks_[share.place]);
    }
  }

  /// What is left of each.
  std::vector<Parcel> parcels_;
  std::size_t groups_left_;
  std::uint64_t bytes_left_ = 0;
  /// What the stocks are of: hosts, racks or, if null, one of everything.
  Shares Parcel::* level_ = nullptr;
  std::vector<Stock> stocks_;
  std::vector<Group> groups_;
};

std::vector<std::string> best_places(const Group& group, Shares Parcel::* level,
                                     const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 3;
  struct Holding {
    std::uint32_t place = 0;
    double bytes = 0;
    std::size_t whole_parcels = 0;
  };
  std::map<std::uint32_t, Holding> holdings;
  std::size_t parcels = 0;
  for (const Parcel& parcel : group) {
    if (parcel.piece.length == 0) continue;
    ++parcels;
    for (const auto [place, fraction] : parcel.*level) {
      Holding& holding = holdings[place];
      holding.place = place;
      holding.bytes += static_cast<double>(parcel.piece.length) * fraction;
      holding.whole_parcels += is_all(fraction) ? 1 : 0;
    }
  }
  auto best = std::ranges::to<std::vector>(std::views::values(holdings));
  if (std::ranges::contains(best, parcels, &Holding::whole_parcels)) {
    std::erase_if(best, [&](const Holding& each) { return each.whole_parcels != parcels; });
  } else {
    std::ranges::stable_sort(best, std::greater(), &Holding::bytes);
    best.resize(std::min(best.size(), most_named));
  }
  std::vector<std::string> places;
  places.reserve(best.size());
  for (const Holding& holding : best) places.push_back(names[holding.place]);
  return places;
}

std::pair<std::size_t, std::uint64_t> position_of(const Piece& piece) {
  return {piece.file, piece.offset};
}

}  // namespace

std::uint32_t Partitioner::Names::number(const std::string& name) {
  const auto [entry, is_new] = numbers.try_emplace(name, static_cast<std::uint32_t>(names.size()));
  if (is_new) names.push_back(name);
  return entry->second;
}

void Partitioner::add(std::uint64_t size, bool splittable, std::span<const BlockLocation> blocks) {
  Parcel rest{.piece = {.file = files_++, .length = size}, .splittable = splittable};
  for (const BlockLocation& block : blocks) {
    const std::uint64_t length = std::min(block.length, size - std::min(size, block.offset));
    if (length == 0) break;
    if (!splittable) {
      add_shares(rest, block, static_cast<double>(length) / static_cast<double>(size));
      continue;
    }
    Parcel& parcel = parcels_.emplace_back(rest);
    parcel.piece.length = length;
    add_shares(parcel, block, 1);
    rest.piece.offset += length;
    rest.piece.length -= length;
  }
  if (rest.piece.length > 0 || size == 0) parcels_.push_back(std::move(rest));
}

void Partitioner::add_shares(Parcel& parcel, const BlockLocation& block, double weight) {
  const double each = block.striped ? 1 / static_cast<double>(block.hosts.size()) : 1;
  Shares hosts;
  Shares racks;
  for (const DataHost& host : block.hosts) {
    add_share(hosts, hosts_.number(host.name), each);
    if (!host.rack.empty()) add_share(racks, racks_.number(host.rack), each);
  }
  // Two copies in one place are worth no more than one.
  for (const auto [place, sum] : hosts) add_share(parcel.hosts, place, weight * std::min(sum, 1.F));
  for (const auto [place, sum] : racks) add_share(parcel.racks, place, weight * std::min(sum, 1.F));
}

std::vector<Partition> Partitioner::divide(std::size_t count) && {
  std::vector<Partition> partitions;
  for (Group& group : Dealer(std::move(parcels_), std::max<std::size_t>(count, 1)).deal()) {
    partitions.push_back(describe(std::move(group)));
  }
  std::ranges::sort(partitions, {},
                    [](const Partition& each) { return position_of(each.pieces.front()); });
  return partitions;
}

Partition Partitioner::describe(std::vector<Parcel> parcels) const {
  Partition partition{.hosts = best_places(parcels, &Parcel::hosts, hosts_.names),
                      .racks = best_places(parcels, &Parcel::racks, racks_.names)};
  std::ranges::sort(parcels, {}, [](const Parcel& each) { return position_of(each.piece); });
  for (const Parcel& parcel : parcels) {
    partition.bytes += parcel.piece.length;
    if (!partition.pieces.empty() && partition.pieces.back().touches(parcel.piece)) {
      partition.pieces.back().length += parcel.piece.length;
    } else {
      partition.pieces.push_back(parcel.piece);
    }
  }
  return partition;
}

}  // namespace howdah::rows
