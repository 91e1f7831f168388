#include "support/store_helpers.h"

#include <cstring>
#include <random>

namespace howdah {

void put_file(Store& store, const std::string& path, std::string_view content) {
  const auto writer = store.create(path, {});
  writer->write(content);
  writer->commit();
}

std::string read_file(Store& store, const std::string& path) {
  const auto reader = store.open(path);
  std::string content;
  reader->stream(0, reader->size(), [&](std::string_view bytes) { content += bytes; });
  return content;
}

std::vector<std::string> names_in(Store& store, const std::string& path) {
  std::vector<std::string> names;
  for (Page page = store.list(path).get();; page = page.next().get()) {
    for (const Entry& entry : page.entries) names.push_back(entry.name);
    if (!page.next) return names;
  }
}

std::string noise(std::size_t size, unsigned seed) {
  std::mt19937_64 random(seed);
  std::string bytes(size + sizeof(std::uint64_t), '\0');
  for (std::size_t at = 0; at < size; at += sizeof(std::uint64_t)) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace howdah
