#include "hadoop/erasure/coder.h"

#include <isa-l/erasure_code.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace howdah::hadoop {
namespace {

/// A block's index is the low four bits of its id.
constexpr std::size_t max_blocks = 16;
/// A NameNode allows 4 MiB unless told otherwise.
constexpr std::size_t max_cell_size = std::size_t{64} << 20U;
constexpr std::size_t table_size_per_weight = 32;

/// Row by row, with one column for each data block.
using Matrix = std::vector<unsigned char>;
using Places = std::array<unsigned char*, max_blocks>;

/// ISA-L wants pointers to mutable bytes also for what it only reads.
unsigned char* bytes_at(const char* place) {
  return reinterpret_cast<unsigned char*>(const_cast<char*>(place));
}

/// The weights of "rs-legacy". Its parity is the remainder of the data, taken as a polynomial and
/// shifted past the parity, after division by (x + 1)(x + 2)(x + 4)...
void fill_legacy_rows(std::span<unsigned char> rows, std::size_t data, std::size_t parity) {
  std::vector<unsigned char> divisor{1};  // Lowest power first.
  for (unsigned char root = 1; divisor.size() <= parity; root = gf_mul(root, 2)) {
    divisor.insert(divisor.begin(), 0);
    for (std::size_t i = 0; i + 1 < divisor.size(); ++i) divisor[i] ^= gf_mul(root, divisor[i + 1]);
  }
  std::vector<unsigned char> remainder(divisor.begin(), divisor.end() - 1);
  for (std::size_t column = 0; column < data; ++column) {
    for (std::size_t row = 0; row < parity; ++row) rows[(row * data) + column] = remainder[row];
    const unsigned char overflow = remainder.back();
    remainder.pop_back();
    remainder.insert(remainder.begin(), 0);
    for (std::size_t i = 0; i < parity; ++i) remainder[i] ^= gf_mul(overflow, divisor[i]);
  }
}

/// A row for each block of the group.
Matrix generator_of(const ErasurePolicy& policy) {
  require_supported(policy);
  const std::size_t data = policy.data_blocks;
  Matrix matrix(policy.blocks() * data);
  // The identity, and below it the parity rows of "rs".
  gf_gen_cauchy1_matrix(matrix.data(), static_cast<int>(policy.blocks()), static_cast<int>(data));
  const auto parity_rows = std::span(matrix).subspan(data * data);
  if (policy.codec == "xor") std::ranges::fill(parity_rows, 1);
  if (policy.codec == "rs-legacy") fill_legacy_rows(parity_rows, data, policy.parity_blocks);
  return matrix;
}

Matrix rows_of(const Matrix& matrix, std::size_t columns, std::span<const std::size_t> rows) {
  Matrix chosen;
  for (const std::size_t row : rows) {
    const auto weights = std::span(matrix).subspan(row * columns, columns);
    chosen.insert(chosen.end(), weights.begin(), weights.end());
  }
  return chosen;
}

std::vector<unsigned char> tables_for(std::span<unsigned char> rows, std::size_t columns) {
  std::vector<unsigned char> tables(rows.size() * table_size_per_weight);
  ec_init_tables(static_cast<int>(columns), static_cast<int>(rows.size() / columns), rows.data(),
                 tables.data());
  return tables;
}

Places places_of(std::span<char* const> blocks, std::span<const std::size_t> indices) {
  Places places{};
  std::ranges::transform(indices, places.begin(),
                         [&](std::size_t index) { return bytes_at(blocks[index]); });
  return places;
}

}  // namespace

void require_supported(const ErasurePolicy& policy) {
  if (policy.codec != "rs" && policy.codec != "rs-legacy" && policy.codec != "xor") {
    fail(ErrorCode::unsupported,
         "erasure coding policy {} has the codec \"{}\"; howdah knows rs, rs-legacy and xor",
         policy.name, policy.codec);
  }
  if (policy.data_blocks == 0 || policy.parity_blocks == 0 || policy.blocks() > max_blocks ||
      policy.cell_size == 0 || policy.cell_size > max_cell_size ||
      (policy.codec == "xor" && policy.parity_blocks != 1)) {
    fail(ErrorCode::unsupported,
         "erasure coding policy {} is not supported: a group may have up to {} blocks and cells of "
         "up to {} MiB, and xor has one parity block",
         policy.name, max_blocks, max_cell_size >> 20U);
  }
}

ParityEncoder::ParityEncoder(const ErasurePolicy& policy)
    : data_blocks_(static_cast<int>(policy.data_blocks)) {
  Matrix generator = generator_of(policy);
  const std::size_t data = policy.data_blocks;
  tables_ = tables_for(std::span(generator).subspan(data * data), data);
  cells_.resize(policy.parity_blocks);
}

void ParityEncoder::add(std::size_t index, std::size_t column, std::string_view data) {
  Places sums{};
  std::ranges::transform(cells_, sums.begin(), [&](std::string& cell) {
    cell.resize(std::max(cell.size(), column + data.size()));
    return bytes_at(cell.data() + column);
  });
  ec_encode_data_update(static_cast<int>(data.size()), data_blocks_,
                        static_cast<int>(cells_.size()), static_cast<int>(index), tables_.data(),
                        bytes_at(std::to_address(data.begin())), sums.data());
}

void ParityEncoder::clear() {
  for (std::string& cell : cells_) cell.clear();
}

Decoder::Decoder(const ErasurePolicy& policy, std::vector<std::size_t> sources)
    : sources_(std::move(sources)) {
  const std::size_t data = policy.data_blocks;
  Matrix known = rows_of(generator_of(policy), data, sources_);
  Matrix inverse(known.size());
  if (sources_.size() != data ||
      gf_invert_matrix(known.data(), inverse.data(), static_cast<int>(data)) != 0) {
    fail(ErrorCode::corrupt, "the blocks that are left do not determine the missing ones");
  }
  for (std::size_t index = 0; index < data; ++index) {
    if (!std::ranges::contains(sources_, index)) missing_.push_back(index);
  }
  Matrix wanted = rows_of(inverse, data, missing_);
  tables_ = tables_for(wanted, data);
}

void Decoder::decode(std::span<char* const> blocks, std::size_t length) {
  if (missing_.empty()) return;
  ec_encode_data(static_cast<int>(length), static_cast<int>(sources_.size()),
                 static_cast<int>(missing_.size()), tables_.data(),
                 places_of(blocks, sources_).data(), places_of(blocks, missing_).data());
}

}  // namespace howdah::hadoop
