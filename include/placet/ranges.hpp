// Views of what the library lends. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef PLACET_RANGES_HPP
#define PLACET_RANGES_HPP

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <stdexcept>
#include <utility>
#include <vector>

namespace placet {

/// Items that somebody else owns.
template <class T> class Span {
public:
  Span(const T *items, std::size_t size) : items_(items), size_(size) {
    if (!items && size > 0) throw std::invalid_argument("a span has a size but no items");
  }
  Span(const std::vector<T> &items) : Span(items.data(), items.size()) {}
  /// For an argument such as `{0, 2}`. The list lives until that call ends, so don't keep the span.
  Span(std::initializer_list<T> items) : Span(items.begin(), items.size()) {}

  const T *data() const { return items_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T *begin() const { return items_; }
  const T *end() const { return items_ + size_; }
  const T &operator[](std::size_t index) const { return items_[index]; }
  std::vector<T> to_vector() const { return {begin(), end()}; }

private:
  const T *items_;
  std::size_t size_;
};

/// The results of a function for 0, 1, 2 and so on, each made when it is read.
template <class Get> class Indexed {
public:
  class iterator {
  public:
    using iterator_category = std::input_iterator_tag;
    using value_type = decltype(std::declval<const Get &>()(std::size_t{}));
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = value_type;

    iterator() = default;
    iterator(const Get *get, std::size_t index) : get_(get), index_(index) {}
    value_type operator*() const { return (*get_)(index_); }
    iterator &operator++() { return ++index_, *this; }
    iterator operator++(int) { return {get_, index_++}; }
    bool operator==(const iterator &other) const { return index_ == other.index_; }
    bool operator!=(const iterator &other) const { return index_ != other.index_; }

  private:
    const Get *get_ = nullptr;
    std::size_t index_ = 0;
  };

  Indexed(std::size_t size, Get get) : size_(size), get_(std::move(get)) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  iterator begin() const { return {&get_, 0}; }
  iterator end() const { return {&get_, size_}; }
  auto operator[](std::size_t index) const { return get_(index); }

private:
  std::size_t size_;
  Get get_;
};

/// The numbers below `count`.
inline auto numbers(std::size_t count) {
  return Indexed(count, [](std::size_t index) { return index; });
}

} // namespace placet

#endif
