/* The symbols are those that GCC 12 gives the declarations in the comments. */
#include "probe/cxx_symbol.h"
#include "support/fixture.h"

#define NEW_STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

static void a_symbol_shows_its_abi(void **state UNUSED)
{
    static const struct {
        const char *symbol;
        CxxAbi abi;
    } rows[] = {
        {"_Z1fSs", CXX_ABI_OLD},              /* f(std::string) */
        {"_Z1fSt4listIiSaIiEE", CXX_ABI_OLD}, /* f(std::list<int>) */
        {"_Z1f" NEW_STRING, CXX_ABI_NEW},     /* f(std::string) */
        {"_Z1fB5cxx11v", CXX_ABI_NEW},        /* std::string f() */
        {"_Z7OpenSslv", CXX_ABI_EITHER},      /* OpenSsl() */
        {"Ssize", CXX_ABI_EITHER},
        {"_ZSs_no_symbol", CXX_ABI_EITHER},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        assert_int_equal(cxx_symbol_abi(str_from(rows[i].symbol)), rows[i].abi);
}

static void the_library_is_told_from_its_users(void **state UNUSED)
{
    assert_true(cxx_is_standard(STR("_ZNKSs4sizeEv")));
    assert_true(cxx_is_standard(STR("_ZTVN10__cxxabiv117__class_type_infoE")));
    assert_false(cxx_is_standard(STR("_ZN5Store4SizeESs")));
    assert_false(cxx_is_standard(STR("puts")));
}

static void the_parts_of_a_name_leave_out_types(void **state)
{
    Fixture *fx = *state;
    static const char *const rows[][2] = {
        {"a::B<c::D, int>::f[abi:cxx11](e::F const&) const", "a B f"},
        {"void a::f<int>(int)", "a f"},
        {"vtable for a::B", "a B"},
        {"a::B::operator<<(int)", "a B"},
    };
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        StrList parts = cxx_name_parts(fx->arena, str_from(rows[i][0]));
        assert_str_is(str_join(fx->arena, parts, STR(" ")), rows[i][1]);
    }
}

static void twins_differ_only_in_the_abi(void **state UNUSED)
{
    BinarySymbol wanted[] = {{STR("_ZN1AC1Ev")}, {STR("_Z1fSs")}};
    BinarySymbol offered[] = {{STR("_ZN1AC2Ev")}, {STR("_Z1f" NEW_STRING)}, {STR("_Z1fSs")}};
    const BinarySymbol *needed, *twin;
    assert_true(
        cxx_find_twins((BinarySymbols){wanted, 2}, (BinarySymbols){offered, 2}, &needed, &twin));
    assert_ptr_equal(needed, &wanted[1]);
    assert_ptr_equal(twin, &offered[1]);
    assert_false(
        cxx_find_twins((BinarySymbols){wanted, 2}, (BinarySymbols){offered, 3}, &needed, &twin));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_symbol_shows_its_abi),
        cmocka_unit_test(the_library_is_told_from_its_users),
        FIXTURE_TEST(the_parts_of_a_name_leave_out_types),
        cmocka_unit_test(twins_differ_only_in_the_abi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
