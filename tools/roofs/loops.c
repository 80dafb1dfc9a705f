// SPDX-License-Identifier: MIT
/*
 * Each loop is compiled for several instruction sets, and the CPU decides among them. The Makefile
 * has this file optimized whatever CFLAGS says, since only then does the compiler fuse operations.
 */
#include <sys/auxv.h>

#include "lib/base/base.h"
#include "roofs/loops.h"

#if defined(__aarch64__) && !defined(__clang__) && __GNUC__ >= 11
#define WITH_SVE
#pragma GCC push_options
#pragma GCC target("+sve")
#include <arm_sve.h>
#pragma GCC pop_options
#endif

#if defined(__riscv_d) && __riscv_xlen == 64 && defined(__clang__) && __clang_major__ >= 19
#define WITH_RVV
#include <riscv_vector.h>
#endif

#define ROUNDS		8192
#define BYTES(arrays)	((arrays) * CHUNK * sizeof(double))

/*
 * There must be a chain for each operation that the CPU can have under way, and a register for
 * each chain. Twelve fit into sixteen registers. Arm's widest cores need sixteen, and have room.
 */
#define TWELVE(step) \
	step(0) step(1) step(2) step(3) step(4) step(5) \
	step(6) step(7) step(8) step(9) step(10) step(11)
#ifdef __aarch64__
#define CHAINS(step) \
	TWELVE(step) step(12) step(13) step(14) step(15) step(16) step(17) step(18) step(19)
#define NR_CHAINS	20
#else
#define CHAINS(step)	TWELVE(step)
#define NR_CHAINS	12
#endif

/* The factor is so small that no value ever overflows, and the compiler cannot know it. */
static double unknown_factor(void)
{
	double factor = 1 / 1e18;

	__asm__ __volatile__("" : "+m"(factor));
	return factor;
}

#define KEEP(value)	__asm__ __volatile__("" : : "m"(value))

#define BEGIN_CHAIN(i)	x[i] = factor + ((i) + 1.0),
#define STEP_CHAIN(i)	x[i] += x[i] * factor,
#define ADD_CHAIN(i)	factor += x[i],
#define EACH(step)	(CHAINS(step) (void)0)

#define VECTOR(width)		__typeof__(double __attribute__((vector_size(width), may_alias)))
#define AT(array, i, width)	(((VECTOR(width) *)(array))[i])

/*
 * A store to a line that is not in the cache reads that line first. The triad leaves those bytes
 * out, as STREAM does. The other two move just the bytes that they return.
 */
#define DEFINE_LOOPS(set, width, target)						\
static target double set##_arithmetic(double *a UNUSED, const double *b UNUSED,		\
				      const double *c UNUSED)				\
{											\
	VECTOR(width) factor = { }, x[NR_CHAINS];					\
											\
	factor += unknown_factor();							\
	EACH(BEGIN_CHAIN);								\
	for (int round = 0; round < ROUNDS; round++)					\
		EACH(STEP_CHAIN);							\
	EACH(ADD_CHAIN);								\
	KEEP(factor);									\
	return 2.0 * ROUNDS * NR_CHAINS * (width) / sizeof(double);			\
}											\
											\
static target double set##_read(double *a, const double *b, const double *c)		\
{											\
	VECTOR(width) even = { }, odd = { };						\
											\
	for (size_t i = 0; i < BYTES(1) / (width); i += 2) {				\
		even += AT(a, i, width) + AT(b, i, width) * AT(c, i, width);		\
		odd += AT(a, i + 1, width) + AT(b, i + 1, width) * AT(c, i + 1, width);	\
	}										\
	even += odd;									\
	KEEP(even);									\
	return BYTES(3);								\
}											\
											\
static target double set##_update(double *a, const double *b, const double *c)		\
{											\
	for (size_t i = 0; i < BYTES(1) / (width); i++)					\
		AT(a, i, width) += AT(b, i, width) * AT(c, i, width);			\
	return BYTES(4);								\
}											\
											\
static target double set##_triad(double *a, const double *b, const double *c)		\
{											\
	for (size_t i = 0; i < BYTES(1) / (width); i++)					\
		AT(a, i, width) = AT(b, i, width) + 3.0 * AT(c, i, width);		\
	return BYTES(3);								\
}

#define LOOPS(set, name, shortfall) \
	((struct loops){ name, shortfall, { set##_arithmetic, set##_read, set##_update, \
					    set##_triad } })

#if defined(__x86_64__) || defined(__i386__)

DEFINE_LOOPS(avx512, 64, __attribute__((target("avx512f"))))
DEFINE_LOOPS(fma, 32, __attribute__((target("avx,fma"))))
DEFINE_LOOPS(avx, 32, __attribute__((target("avx"))))
DEFINE_LOOPS(sse2, 16, __attribute__((target("sse2"))))
DEFINE_LOOPS(x87, 8, /* Every x86 has this. */)

struct loops best_loops(void)
{
	if (__builtin_cpu_supports("avx512f"))
		return LOOPS(avx512, "AVX-512", NULL);
	if (__builtin_cpu_supports("fma"))
		return LOOPS(fma, "AVX with FMA", NULL);
	if (__builtin_cpu_supports("avx"))
		return LOOPS(avx, "AVX", NULL);
	return __builtin_cpu_supports("sse2") ? LOOPS(sse2, "SSE2", NULL) : LOOPS(x87, "x87", NULL);
}

#elif defined(__aarch64__)

#define HAS_SVE		(getauxval(AT_HWCAP) & (1 << 22))

DEFINE_LOOPS(neon, 16, /* Every arm64 has this. */)

#ifdef WITH_SVE
/* The length of these vectors is known only when they run, so no array can hold them. */
#define BEGIN_SVE(i)	x##i = svdup_f64((i) + 1.0),
#define STEP_SVE(i)	x##i = svmla_x(all, x##i, x##i, factor),
#define ADD_SVE(i)	sum += svaddv(all, x##i),

static __attribute__((target("+sve")))
double sve_arithmetic(double *a UNUSED, const double *b UNUSED, const double *c UNUSED)
{
	svbool_t all = svptrue_b64();
	double sum = 0;

	svfloat64_t CHAINS(BEGIN_SVE) factor = svdup_f64(unknown_factor());

	for (int round = 0; round < ROUNDS; round++)
		EACH(STEP_SVE);
	EACH(ADD_SVE);
	KEEP(sum);
	return 2.0 * ROUNDS * NR_CHAINS * svcntd();
}
#endif

struct loops best_loops(void)
{
#ifdef WITH_SVE
	if (HAS_SVE)
		return (struct loops){ "SVE", NULL,
				       { sve_arithmetic, neon_read, neon_update, neon_triad } };
#endif
	return LOOPS(neon, "NEON", HAS_SVE ? "it has SVE, which takes a build with GCC 11" : NULL);
}

#else

/* The vectors of 32-bit Arm have no doubles. */
DEFINE_LOOPS(scalar, 8, /* This is the build's own floating point. */)

#ifdef WITH_RVV
/* Each of these vectors is a pair of registers, which keeps a core with a wide unit busy. */
#define SPREAD(value)	__riscv_vfmv_v_f_f64m2(value, length)
#define BEGIN_RVV(i)	x##i = SPREAD((i) + 1.0),
#define STEP_RVV(i)	x##i = __riscv_vfmacc(x##i, x##i, factor, length),
#define ADD_RVV(i)	sum += __riscv_vfmv_f(x##i),

DEFINE_LOOPS(fixed, 64, __attribute__((target("arch=+v"), unused)))

static __attribute__((target("arch=+v")))
double rvv_arithmetic(double *a UNUSED, const double *b UNUSED, const double *c UNUSED)
{
	/* The call for doubles exists only if the whole build has vectors. This gives the same. */
	size_t length = __riscv_vsetvlmax_e32m1();
	double small = unknown_factor(), sum = 0;

	vfloat64m2_t CHAINS(BEGIN_RVV) factor = SPREAD(small);

	for (int round = 0; round < ROUNDS; round++)
		EACH(STEP_RVV);
	EACH(ADD_RVV);
	KEEP(sum);
	return 2.0 * ROUNDS * NR_CHAINS * length;
}
#endif

struct loops best_loops(void)
{
#ifdef __riscv
	if (getauxval(AT_HWCAP) & (1 << ('V' - 'A')))
#ifdef WITH_RVV
		return (struct loops){ "RISC-V vectors", NULL,
				       { rvv_arithmetic, fixed_read, fixed_update, fixed_triad } };
#else
		return LOOPS(scalar, "scalar", "it has vectors, which take a build with Clang 19");
#endif
#endif
	return LOOPS(scalar, "scalar", NULL);
}

#endif
