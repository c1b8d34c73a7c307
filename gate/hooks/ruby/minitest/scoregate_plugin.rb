# frozen_string_literal: true

# Record the events of a Minitest run.
require_relative "../scoregate_channel"

module Scoregate
  class MinitestReporter < Minitest::AbstractReporter
    TEST_FILE = %r{(_(test|spec)|/(test|spec)_[^/]*)\.rb\z}

    # Minitest runs no test if an exception ends the loading of the test files.
    def self.record_load_error(error)
      return unless Channel.active? && error && !error.is_a?(SystemExit)

      paths = error.backtrace.to_a.reverse.map { |frame| frame[/\A[^:]*/] }
      paths << error.path if error.is_a?(SyntaxError) && error.respond_to?(:path)
      return unless (file = paths.grep(TEST_FILE).first)

      channel = Channel.new("minitest")
      channel.write_result(file, "", "failed", "#{error.class}: #{error.message}")
      channel.write_event("end", true)
    end

    def initialize(options)
      super()
      @channel = Channel.new("minitest")
      @stops_at_failure = options[:fail_fast] # an option of Rails
    end

    def prerecord(test_class, method_name)
      file, = test_class.instance_method(method_name).source_location
      @channel.write_event("begin", @channel.expand_path(file.to_s), format_name(test_class.name, method_name))
    end

    def record(result)
      file, line = result.source_location
      outcome = result.passed? ? "passed" : (result.skipped? ? "skipped" : "failed")
      message = result.failure&.message
      @channel.write_result(file, format_name(result.klass, result.name), outcome, message, line)
    end

    def report
      @channel.write_event("end", @stops_at_failure ? true : false)
    end

    private

    # Minitest::Spec numbers its tests, so an inserted test would rename the later ones.
    def format_name(class_name, method_name)
      "#{class_name}::#{method_name.to_s.sub(/\Atest_\d{4}_/, "")}"
    end
  end

  at_exit { MinitestReporter.record_load_error($!) }
end

module Minitest
  # Plugins such as minitest-reporters remove the other reporters, so the gate's is added last.
  def self.plugin_scoregate_init(_options)
    extensions << "scoregate_reporter"
  end

  def self.plugin_scoregate_reporter_init(options)
    reporter << Scoregate::MinitestReporter.new(options) if Scoregate::Channel.active?
  end
end
