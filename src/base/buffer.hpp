#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace quern {

/// Uninitialised memory. Large blocks come straight from the kernel, in huge pages where it has
/// them: they cost nothing until touched, and go back to it when freed.
class Memory {
 public:
  /// This many bytes past the end may be read and written, so that loops can work in vectors.
  static constexpr std::size_t kPadding = 64;

  enum class Use {
    kWhole,    ///< All of it will be touched soon.
    kGrowing,  ///< Filled from the start, perhaps only a little: its first pages stay small.
  };

  Memory() = default;
  explicit Memory(std::size_t size, Use use = Use::kWhole);
  Memory(Memory&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Memory& operator=(Memory other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Memory();

  static Memory zeroed(std::size_t size, Use use = Use::kWhole);

  /// Returns a large block's pages to the kernel early, losing its contents. Threads can do this in
  /// parallel, whereas unmapping takes a lock on the whole address space.
  void discard() const;

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(static_cast<void*>(data_));
  }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Bytes that grow at the end, without being zeroed, and with Memory's padding after them.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t capacity) : memory_(capacity, Memory::Use::kGrowing) {}

  [[nodiscard]] char* data() const { return memory_.data(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return memory_.size(); }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }

  /// Room for at least `count` more bytes. Write there, then call `advance`.
  std::span<char> room(std::size_t count) {
    if (count > capacity() - size_ || data() == nullptr) grow(size_ + count);
    return {data() + size_, capacity() - size_};
  }
  void advance(std::size_t count) { size_ += count; }

  void append(std::string_view bytes) {
    // Not std::ranges::copy, which GCC 12 compiles to a loop over single bytes.
    bytes.copy(room(bytes.size()).data(), bytes.size());
    size_ += bytes.size();
  }
  void push_back(char byte) {
    room(1)[0] = byte;
    ++size_;
  }

  void clear() { size_ = 0; }
  void truncate(std::size_t size) { size_ = size; }
  void erase_front(std::size_t count) {
    size_ -= count;
    if (count != 0) std::memmove(data(), data() + count, size_);
  }

 private:
  void grow(std::size_t needed);

  Memory memory_;
  std::size_t size_ = 0;
};

}  // namespace quern
