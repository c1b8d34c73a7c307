# frozen_string_literal: true

# Record the events of an RSpec run, and apply the selection. RSpec loads it through `SPEC_OPTS`.
require_relative "scoregate_channel"

module Scoregate
  # A listener, unlike a formatter, does not replace the default formatter.
  class RSpecListener
    EVENTS = %i[start example_started example_finished message close].freeze
    LOAD_ERROR = /\A\s*(?:An error occurred while|While) loading (.+?)(?:\.$| an? `)/
    HOOK_ERROR = /\A\s*An error occurred in an? (`.+` hook)/

    def initialize(channel)
      @channel = channel
      @remaining_count = 0
      @has_load_error = false
      @running_name = nil
    end

    def start(notification)
      @remaining_count = notification.count
    end

    def example_started(notification)
      # After the example has run, RSpec replaces an empty description with that of its matcher.
      @running_name = format_name(notification.example)
      @channel.write_event("begin", get_file(notification.example), @running_name)
    end

    def example_finished(notification)
      example = notification.example
      result = example.execution_result
      outcome = result.status == :pending ? "skipped" : result.status.to_s
      message = result.exception ? format_error(result.exception) : result.pending_message
      is_shared = example.metadata[:file_path] != example.metadata[:rerun_file_path]
      line = example.metadata[:line_number] unless is_shared
      @channel.write_result(get_file(example), @running_name, outcome, message, line)
      @remaining_count -= 1
      @running_name = nil
    end

    def message(notification)
      text = notification.message.scrub.gsub(/\e\[[\d;]*m/, "")
      # The exception's class and message follow the source line that raised it.
      error = text[/^[A-Z][\w:]*:\n.*/m].to_s.sub(/\n\s*/, " ")
      if (file = text[LOAD_ERROR, 1])
        @has_load_error = true
        @channel.write_result(file, "", "failed", error)
      elsif (hook = text[HOOK_ERROR, 1])
        @channel.write_result(".", hook, "failed", error)
      end
    end

    def close(_notification)
      return if @running_name # RSpec also closes its reporter if an example calls `exit`.

      @channel.write_event("end", @has_load_error || @remaining_count.positive?)
    end

    private

    def get_file(example)
      @channel.expand_path(example.metadata[:rerun_file_path])
    end

    def format_name(example)
      groups = example.example_group.parent_groups.reverse.map(&:description)
      title = example.metadata[:description].to_s
      [*groups, title.empty? ? read_first_statement(example) : title].join("::")
    end

    # Source text identifies an example without a description, even if its line number changes.
    def read_first_statement(example)
      path, line = example.metadata.values_at(:absolute_file_path, :line_number)
      first, second = File.file?(path) ? File.readlines(path)[line - 1, 2].map { |text| text.scrub.strip } : []
      first.to_s.end_with?(" do", "{") ? second : first
    end

    def format_error(error)
      error.class.name.to_s.start_with?("RSpec::") ? error.message : "#{error.class}: #{error.message}"
    end
  end

  if Channel.active?
    channel = Channel.new("rspec")
    options = [*ARGV, ENV.fetch("SPEC_OPTS", ""), File.file?(".rspec") ? File.binread(".rspec") : ""]
    ::RSpec.configure do |config|
      # Unlike `seed=`, an unknown order name sets the seed without making the order random.
      config.order = "unchanged:#{channel.seed}" if options.grep(/--seed|rand(om)?:\d/).empty?
      config.reporter.register_listener(RSpecListener.new(channel), *RSpecListener::EVENTS)
      config.filter_run_excluding(rerun_file_path: ->(file) { !channel.selected?(file) }) if channel.selection
    end
  end
end
