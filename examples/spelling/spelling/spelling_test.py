import unittest

import spelling


class SpellingTest(unittest.TestCase):
    def test_the_extension_counts_edits(self):
        self.assertEqual(spelling.distance("sag", "sage"), 1)

    def test_the_nearest_word_comes_from_the_data_file(self):
        self.assertEqual(spelling.nearest("parsly"), "parsley")


if __name__ == "__main__":
    unittest.main()
