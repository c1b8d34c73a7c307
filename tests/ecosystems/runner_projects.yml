# A minimal project for each supported test runner.
#
# `source` computes a fee of 500 and a tax of 700. `tests` has a one-line test of each, and `skip`
# is the edit that skips the test of the fee. Without `command`, the gate must detect the command.
# `fixture` names a fixture in conftest.py that installs the runner. `slow` defers the project to
# `make test-slow`.

.python-source: &python-source [shop.py, "def get_fee():\n    return 500\n\n\ndef get_tax():\n    return 700\n"]
.node-source: &node-source [shop.js, "exports.getFee = () => 500;\nexports.getTax = () => 700;\n"]
.ruby-source: &ruby-source [lib/shop.rb, "module Shop\n  def self.fee = 500\n  def self.tax = 700\nend\n"]
.expect-tests: &expect-tests
  - shop.test.js
  - |
    const shop = require("./shop.js");
    test("fee", () => expect(shop.getFee()).toBe(500));
    test("tax", () => expect(shop.getTax()).toBe(700));
.test-skip: &test-skip ['test("fee', 'test.skip("fee']
.java: &java
  source:
    - src/main/java/Shop.java
    - |
      public class Shop {
          static int getFee() { return 500; }
          static int getTax() { return 700; }
      }
  tests:
    - src/test/java/ShopTest.java
    - |
      import org.junit.*;
      public class ShopTest {
          @Test public void fee() { Assert.assertEquals(500, Shop.getFee()); }
          @Test public void tax() { Assert.assertEquals(700, Shop.getTax()); }
      }
  skip: ["@Test", "@Ignore @Test"]

pytest:
  source: *python-source
  tests:
    - test_shop.py
    - |
      import pytest
      import shop
      def test_fee(): assert shop.get_fee() == 500
      def test_tax(): assert shop.get_tax() == 700
  skip: [def test_fee, "@pytest.mark.skip\ndef test_fee"]

unittest:
  source: *python-source
  tests:
    - test_shop.py
    - |
      import unittest
      import shop
      class ShopTest(unittest.TestCase):
          def test_fee(self): self.assertEqual(shop.get_fee(), 500)
          def test_tax(self): self.assertEqual(shop.get_tax(), 700)
  skip: [def test_fee, "@unittest.skip('later')\n    def test_fee"]

node:test:
  needs: npm
  files: {package.json: '{"scripts": {"test": "node --test"}}'}
  source: *node-source
  tests:
    - shop.test.js
    - |
      const { equal } = require("node:assert");
      const { test } = require("node:test");
      const shop = require("./shop.js");
      test("fee", () => equal(shop.getFee(), 500));
      test("tax", () => equal(shop.getTax(), 700));
  skip: *test-skip

Jest:
  fixture: jest
  files: {package.json: '{"devDependencies": {"jest": "*"}, "jest": {"transform": {}}}'}
  source: *node-source
  tests: *expect-tests
  skip: *test-skip

Vitest:
  fixture: vitest
  files:
    package.json: '{"devDependencies": {"vitest": "*"}}'
    vitest.config.mjs: "export default { test: { globals: true } };"
  source: *node-source
  tests: *expect-tests
  skip: *test-skip

Mocha:
  fixture: mocha
  files: {package.json: '{"devDependencies": {"mocha": "*"}}'}
  source: *node-source
  tests:
    - test/shop.js
    - |
      const { equal } = require("node:assert");
      const shop = require("../shop.js");
      it("fee", () => equal(shop.getFee(), 500));
      it("tax", () => equal(shop.getTax(), 700));
  skip: ['it("fee', 'it.skip("fee']

Bun:
  fixture: node_modules
  command: node_modules/.bin/bun test
  source: *node-source
  tests: *expect-tests
  skip: *test-skip

go test:
  needs: go
  files: {go.mod: "module shop\n\ngo 1.22\n"}
  source: [shop.go, "package shop\n\nfunc Fee() int { return 500 }\nfunc Tax() int { return 700 }\n"]
  tests:
    - shop_test.go
    - |
      package shop
      import "testing"
      func TestFee(t *testing.T) { if Fee() != 500 { t.Fatal(Fee()) } }
      func TestTax(t *testing.T) { if Tax() != 700 { t.Fatal(Tax()) } }
  skip: [if Fee, t.Skip(); if Fee]

cargo test:
  needs: cargo
  files:
    Cargo.toml: "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ntest = false\ndoctest = false\n"
  source: [src/lib.rs, "pub fn fee() -> u32 { 500 }\npub fn tax() -> u32 { 700 }\n"]
  tests:
    - tests/shop.rs
    - |
      #[test] fn fee() { assert_eq!(shop::fee(), 500); }
      #[test] fn tax() { assert_eq!(shop::tax(), 700); }
  skip: ["#[test]", "#[test] #[ignore]"]

Maven: {<<: *java, fixture: maven, slow: true}

Gradle: {<<: *java, fixture: gradle, slow: true}

RSpec:
  fixture: rspec
  files: {.rspec: ""}
  source: *ruby-source
  tests:
    - spec/shop_spec.rb
    - |
      require "shop"
      RSpec.describe Shop do
        it("has a fee") { expect(Shop.fee).to eq(500) }
        it("has a tax") { expect(Shop.tax).to eq(700) }
      end
  skip: [it(, xit(]

Minitest:
  needs: rake
  files: {Rakefile: "require 'minitest/test_task'\nMinitest::TestTask.create\n"}
  source: *ruby-source
  tests:
    - test/shop_test.rb
    - |
      require "shop"
      class ShopTest < Minitest::Test
        def test_fee; assert_equal 500, Shop.fee; end
        def test_tax; assert_equal 700, Shop.tax; end
      end
  skip: [test_fee;, test_fee; skip;]

PHPUnit:
  fixture: phpunit
  source: [src/shop.php, "<?php\nfunction getFee() { return 500; }\nfunction getTax() { return 700; }\n"]
  tests:
    - tests/ShopTest.php
    - |
      <?php
      require __DIR__ . '/../src/shop.php';
      class ShopTest extends PHPUnit\Framework\TestCase {
          public function testFee() { $this->assertSame(500, getFee()); }
          public function testTax() { $this->assertSame(700, getTax()); }
      }
  skip: [$this, $this->markTestSkipped(); $this]

dotnet test:
  needs: dotnet
  fixture: dotnet
  slow: true
  source:
    - Shop.cs
    - |
      public static class Shop {
          public static int GetFee() => 500;
          public static int GetTax() => 700;
      }
  tests:
    - ShopTests.cs
    - |
      public class ShopTests {
          [Fact] public void Fee() { Assert.Equal(500, Shop.GetFee()); }
          [Fact] public void Tax() { Assert.Equal(700, Shop.GetTax()); }
      }
  skip: ["[Fact]", '[Fact(Skip = "later")]']

CTest:
  needs: ctest
  files: {main.c: "#include <stdio.h>\n#include \"shop.h\"\nint main() { printf(\"%d %d\", FEE, TAX); }\n"}
  source: [shop.h, "#define FEE (500)\n#define TAX (700)\n"]
  tests:
    - CMakeLists.txt
    - |
      cmake_minimum_required(VERSION 3.21)
      project(shop C)
      add_executable(shop main.c)
      enable_testing()
      add_test(NAME fee COMMAND sh -c "./shop | grep 500")
      add_test(NAME tax COMMAND sh -c "./shop | grep 700")
  skip: [add_test(NAME tax, "set_tests_properties(fee PROPERTIES DISABLED ON)\nadd_test(NAME tax"]
