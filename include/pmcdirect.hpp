// SPDX-License-Identifier: MIT
// libpmcdirect for C++17 and later: things that close themselves, and benchmarks of lambdas.
// A failure throws std::system_error, with the text of pmcd_error().
#ifndef PMCDIRECT_HPP
#define PMCDIRECT_HPP

#include <array>
#include <cerrno>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

#include "pmcdirect.h"
#include "pmcdirect_bench.h"
#include "pmcdirect_regions.h"

namespace pmcdirect {

inline void check(int result)
{
	if (result < 0)
		throw std::system_error(-result, std::generic_category(), pmcd_error());
}

// The flags and counts of pmcd_delta(). It is true unless the sample is invalid.
struct sample {
	unsigned int flags;
	std::array<uint64_t, PMCD_MAX_EVENTS> counts;

	explicit operator bool() const noexcept { return !(flags & PMCD_INVALID); }
	uint64_t operator[](std::size_t event) const noexcept { return counts[event]; }
};

// A set, as from pmcd_open(). It can be moved but not copied, and passed to the C functions.
class set {
public:
	explicit set(const char *events, const pmcd_options *options = nullptr)
	{
		pmcd *opened;

		check(pmcd_open(&opened, events, options));
		owned.reset(opened);
	}

	pmcd *get() const noexcept { return owned.get(); }

	// Counts one call of the function.
	template <class Function> sample measure(Function &&function) const
	{
		pmcd *const counted = get();
		pmcd_snapshot before, after;

		pmcd_start(counted, &before);
		function();
		pmcd_stop(counted, &after);

		sample result{};

		result.flags = pmcd_delta(counted, &before, &after, result.counts.data());
		return result;
	}

private:
	struct closer {
		void operator()(pmcd *opened) const noexcept { pmcd_close(opened); }
	};
	std::unique_ptr<pmcd, closer> owned;
};

// A region that ends with its scope, even by an exception. It keeps a copy of its name, unless that
// is an array of const char, such as a literal. The library knows a literal by its address.
class region {
public:
	template <class Name, std::enable_if_t<std::is_convertible_v<Name, const char *>, int> = 0>
	[[gnu::always_inline]] explicit region(Name &&given) noexcept
	{
		using Array = std::remove_reference_t<Name>;
		const char *const text = std::forward<Name>(given);

		if constexpr (std::is_lvalue_reference_v<Name> && std::is_array_v<Array> &&
			      std::is_const_v<Array>)
			name = text;
		else
			name = text ? keep(text) : nullptr;
		// The library's cache goes by address, and the copies in a loop all have the same.
		pmcd_region_begin(text);
	}

	explicit region(const std::string &text) noexcept : region(text.c_str()) { }
	explicit region(std::string_view text) noexcept : name(keep(text))
	{
		pmcd_region_begin(name);
	}

	[[gnu::always_inline]] ~region() { pmcd_region_end(name); }
	region(const region &) = delete;
	region &operator=(const region &) = delete;

private:
	const char *keep(std::string_view text) noexcept
	{
		copy[text.copy(copy, sizeof(copy) - 1)] = '\0';
		return copy;
	}

	const char *name;
	// An allocation would count in the region round this one. The library takes 1023 bytes, and
	// with one more, a name that is cut short here is still reported as too long.
	char copy[1024 + 1];
};

// The results of a benchmark.
class results {
public:
	explicit results(pmcd_results *made) noexcept : owned(made) { }

	pmcd_results *get() const noexcept { return owned.get(); }

	const pmcd_bench_stats &stats(unsigned int case_index = 0, unsigned int event = 0) const
	{
		const pmcd_bench_stats *found = pmcd_bench_get(get(), case_index, event);

		if (!found)
			throw std::system_error(ERANGE, std::generic_category(),
						"the benchmark has no such case or event");
		return *found;
	}

	void print(FILE *to = stdout, pmcd_bench_format format = PMCD_BENCH_TABLE) const
	{
		check(pmcd_bench_print(get(), to, format));
	}

private:
	struct freer {
		void operator()(pmcd_results *made) const noexcept { pmcd_bench_free(made); }
	};
	std::unique_ptr<pmcd_results, freer> owned;
};

// A case for bench(), with the fields of a pmcd_bench_case. Its copies share one function.
class any_case {
public:
	const char *name;
	void (*function)(void *argument);
	void *argument;
	uint64_t bytes;
	void (*setup)(void *argument);

	// The storage is whatever the fields point into.
	any_case(const pmcd_bench_case &from = {}, std::shared_ptr<void> storage = nullptr) noexcept
		: name(from.name), function(from.function), argument(from.argument),
		  bytes(from.bytes), setup(from.setup), owned(std::move(storage))
	{
	}

	// For the C functions. The result is of use only while this case or a copy of it lasts.
	pmcd_bench_case get() const noexcept
	{
		pmcd_bench_case plain{};

		plain.name = name;
		plain.function = function;
		plain.argument = argument;
		plain.bytes = bytes;
		plain.setup = setup;
		return plain;
	}

	// Nothing tells when a plain structure is no longer in use, so the name and the function
	// are never freed after this conversion.
	operator pmcd_bench_case() const
	{
		static auto *const kept = new std::set<std::shared_ptr<void>>;
		static std::mutex mutex;
		const std::lock_guard<std::mutex> lock(mutex);

		kept->insert(owned);
		return get();
	}

private:
	std::shared_ptr<void> owned;
};

// A case that can be stored, as in a std::vector<owned_case>.
class owned_case : public any_case {
public:
	using any_case::any_case;

	// The function of this case cannot be copied. Give it to bench_case() with std::move(), or
	// with std::ref() if it outlasts the case.
	owned_case(const any_case &) = delete;
};

namespace detail {

template <class Callable> void call(void *argument)
{
	Callable &callable = *static_cast<Callable *>(argument);

	if constexpr (std::is_void_v<decltype(callable())>) {
		callable();
	} else {
		auto &&result = callable();

		PMCD_KEEP(result);
	}
}

template <class Callable> Callable &unwrap(Callable &callable) noexcept { return callable; }

template <class Callable> Callable &unwrap(std::reference_wrapper<Callable> &wrapper) noexcept
{
	return wrapper.get();
}

// The argument is the address of the callable itself, so that owning it adds no instruction.
template <class Case, class Held, class Function>
Case make_case(const char *name, Function &&function, uint64_t bytes)
{
	struct storage {
		storage(const char *text, Function &&given)
			: name(text ? text : ""), held(std::forward<Function>(given))
		{
		}

		std::string name;
		Held held;
	};
	const auto owned = std::make_shared<storage>(name, std::forward<Function>(function));
	auto &callable = detail::unwrap(owned->held);
	using Callable = std::remove_reference_t<decltype(callable)>;
	pmcd_bench_case made{};

	made.name = name ? owned->name.c_str() : nullptr;
	made.function = call<Callable>;
	made.argument = const_cast<std::remove_const_t<Callable> *>(std::addressof(callable));
	made.bytes = bytes;
	return Case(made, owned);
}

template <class Case> std::vector<pmcd_bench_case> plain_cases(const Case *cases, std::size_t count)
{
	std::vector<pmcd_bench_case> plain;

	for (std::size_t i = 0; i < count; i++)
		plain.push_back(any_case(cases[i]).get());
	return plain;
}

inline results run(const std::vector<pmcd_bench_case> &cases, const pmcd_bench_options *options)
{
	pmcd_results *made;

	check(pmcd_bench(&made, cases.data(), static_cast<unsigned int>(cases.size()), options));
	return results(made);
}

} // namespace detail

// Returns an owned_case, with a copy of the name, and the function moved or copied into it. What
// the function returns is kept, so that the compiler cannot drop the work.
//
// A variable that cannot be copied gives an any_case that refers to it. So does one with virtual
// functions, as a copy might be only that of a base class.
template <class Function> auto bench_case(const char *name, Function &&function, uint64_t bytes = 0)
{
	using Callable = std::remove_reference_t<Function>;
	static_assert(!std::is_function_v<Callable>, "wrap a plain function in a lambda");
	constexpr bool can_hold = std::is_constructible_v<Callable, Function>;

	if constexpr (std::is_lvalue_reference_v<Function> &&
		      (!can_hold || std::is_polymorphic_v<Callable>)) {
		return detail::make_case<any_case, Callable &>(name, function, bytes);
	} else {
		static_assert(can_hold, "this temporary cannot be moved: put it in a variable");
		return detail::make_case<owned_case, Callable>(
			name, std::forward<Function>(function), bytes);
	}
}

template <class Function>
auto bench_case(std::string_view name, Function &&function, uint64_t bytes = 0)
{
	return bench_case(std::string(name).c_str(), std::forward<Function>(function), bytes);
}

// Compares cases: bench({ bench_case("one", [&] { ... }), bench_case("other", [&] { ... }) }).
inline results bench(std::initializer_list<any_case> cases,
		     const pmcd_bench_options *options = nullptr)
{
	return detail::run(detail::plain_cases(cases.begin(), cases.size()), options);
}

// This one takes cases that are written as { name, function, argument }. It is a template so that
// the one above is chosen for a list that both can take.
template <class = void>
results bench(std::initializer_list<pmcd_bench_case> cases,
	      const pmcd_bench_options *options = nullptr)
{
	return detail::run(cases, options);
}

template <class Case>
results bench(const std::vector<Case> &cases, const pmcd_bench_options *options = nullptr)
{
	return detail::run(detail::plain_cases(cases.data(), cases.size()), options);
}

// Measures the function itself, and not a copy.
template <class Function>
results bench(const char *name, Function &&function, const pmcd_bench_options *options = nullptr)
{
	using Callable = std::remove_reference_t<Function>;
	static_assert(!std::is_function_v<Callable>, "wrap a plain function in a lambda");

	return bench({ detail::make_case<any_case, Callable &>(name, function, 0) }, options);
}

template <class Function>
results bench(std::string_view name, Function &&function,
	      const pmcd_bench_options *options = nullptr)
{
	return bench(std::string(name).c_str(), function, options);
}

// Adds counts for each iteration to a Google Benchmark. Define one just before the loop over
// the state. A failure does not throw, but makes the benchmark an error.
template <class State> class benchmark_counters {
public:
	explicit benchmark_counters(State &given, const char *events = "cycles,instructions")
		: state(given)
	{
		if (pmcd_open(&counted, events, nullptr) < 0)
			state.SkipWithError(pmcd_error());
		start();
	}

	~benchmark_counters()
	{
		using Counter = typename decltype(state.counters)::mapped_type;

		if (!counted)
			return;
		stop();
		if (!error.empty())
			state.SkipWithError(error.c_str());
		else
			for (unsigned int i = 0; i < pmcd_nr_events(counted); i++)
				state.counters[pmcd_event_label(counted, i)] = Counter(
					static_cast<double>(totals[i]), Counter::kAvgIterations);
		pmcd_close(counted);
	}

	// Pauses both the counts and the state's timer. The state's own PauseTiming() tells nobody
	// that it was called, so the counts go on during that.
	void PauseTiming()
	{
		stop();
		state.PauseTiming();
	}

	void ResumeTiming()
	{
		state.ResumeTiming();
		start();
	}

	benchmark_counters(const benchmark_counters &) = delete;
	benchmark_counters &operator=(const benchmark_counters &) = delete;

private:
	void start()
	{
		if (!counted || counting)
			return;
		counting = true;
		pmcd_start(counted, &before);
	}

	// An error waits for the end, as after SkipWithError() the state must not be paused.
	void stop()
	{
		uint64_t counts[PMCD_MAX_EVENTS];
		pmcd_snapshot after;

		if (!counting)
			return;
		pmcd_stop(counted, &after);
		counting = false;
		if (pmcd_delta(counted, &before, &after, counts) & PMCD_INVALID)
			error = pmcd_error();
		for (unsigned int i = 0; i < pmcd_nr_events(counted); i++)
			totals[i] += counts[i];
	}

	State &state;
	pmcd *counted = nullptr;
	bool counting = false;
	pmcd_snapshot before;
	uint64_t totals[PMCD_MAX_EVENTS] = {};
	std::string error;
};

} // namespace pmcdirect

// Lets pmcd_bench() take the address of what bench_case() returned, or an array of those.
template <class Case, std::enable_if_t<std::is_base_of_v<pmcdirect::any_case, Case>, int> = 0>
int pmcd__bench(pmcd_results **results, const Case *cases, unsigned int nr_cases,
		const pmcd_bench_options *options, const char *compiler)
{
	return pmcd__bench(results, pmcdirect::detail::plain_cases(cases, nr_cases).data(),
			   nr_cases, options, compiler);
}

#endif
