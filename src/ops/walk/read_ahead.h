#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/batch_listing.h"
#include "store/flat_listing.h"

namespace howdah {

/// A page of a directory, as the walker gets it.
struct Listing {
  std::vector<Entry> entries;
  /// For each entry, whether it is a directory whose pages follow; empty if none is a directory.
  std::vector<bool> entered;
  /// Whether the directory has a further page.
  bool more = false;
  std::optional<Error> error;
};

/// Fetches the pages of a walk before they are needed.
///
/// The plan holds every page known to be needed, in the order of the walk. When one arrives, the
/// first pages of its subdirectories and then its own next page are put right behind it. So the
/// page that the walker needs next is always the first, and the most urgent calls are the earliest.
class ReadAhead {
 public:
  /// Whether to enter `entry`, found in the directory `parent` below the root.
  using Enter = std::function<bool(std::string_view parent, const Entry& entry, std::size_t depth)>;

  ReadAhead(Location root, Enter enter);

  /// Call one of these first, with the root's first page. After the second, which needs a
  /// FlatListing, every directory is listed that way.
  void start(Result<Page> first_page);
  void start_flat(Result<DeepPage> first_page);

  /// The next page of the walk; waits for it.
  Listing take();
  /// Takes back a page's entries, whose memory a later page can use.
  void recycle(std::vector<Entry> entries) { spare_ = std::move(entries); }

  /// Notes the pages that have arrived and starts further calls. Cheap, and never waits.
  void poll();

  /// Forgets the pages inside the directory at `depth` that the walk is in.
  void drop_inside(std::size_t depth);

 private:
  enum class State : std::uint8_t { waiting, sent, arrived, dropped };
  struct Fetch;
  using Position = std::list<Fetch>::iterator;
  struct Fetch {
    /// The directory below the root, and its depth.
    std::string directory;
    std::size_t depth = 0;
    /// Set for every page but a directory's first.
    std::function<Future<DeepPage>()> resume;
    State state = State::waiting;
    /// Its place in `missing_`, until it arrives.
    std::list<Position>::iterator missing;
    Listing listing;
    /// What its entries are until the walk comes to them.
    PackedFiles packed;
    /// The memory it holds.
    std::size_t bytes = 0;
  };
  struct Inbox;
  struct Arrival {
    Result<DeepPage> page;
    PackedFiles packed;
  };
  using Pages = std::vector<Arrival>;

  Position plan(Position before, std::list<Position>::iterator missing_before, Fetch fetch);
  void send(Position fetch);
  /// `fetch`, and the first pages right behind it that can share its call.
  [[nodiscard]] std::vector<Position> batch_from(Position fetch) const;
  void send_more();
  void collect();
  void resize_batches(std::size_t depth, std::size_t asked, const Pages& pages);
  [[nodiscard]] std::size_t batch_size(std::size_t depth) const;
  void receive(Position fetch, Result<DeepPage> page);

  Location root_;
  Enter enter_;
  std::size_t window_;
  /// Null if the store lists one directory at a time.
  BatchListing* batches_;
  FlatListing* flat_ = nullptr;
  /// For each depth, how many of its directories are likely to fit into a reply.
  std::vector<std::size_t> batch_sizes_;
  std::list<Fetch> plan_;
  /// The part of the plan that has not arrived, in the same order.
  std::list<Position> missing_;
  /// Calls in flight that are no longer wanted.
  std::list<Fetch> dropped_;
  /// How many of `missing_` have not been sent.
  std::size_t waiting_ = 0;
  std::size_t in_flight_ = 0;
  std::size_t bytes_ = 0;
  std::vector<Entry> spare_;
  /// Shared with the calls in flight, which may outlive the walk.
  std::shared_ptr<Inbox> inbox_;
};

}  // namespace howdah
