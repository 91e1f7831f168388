#pragma once

#include <cstddef>
#include <string>

namespace howdah {

/// Bytes from the kernel's generator, so that a child of `fork` never repeats its parent's.
std::string random_bytes(std::size_t count);

/// 16 random hexadecimal digits, for names that must not collide.
std::string random_name();

/// A random number from 0 up to 1, for spreading retries.
double random_fraction();

}  // namespace howdah
