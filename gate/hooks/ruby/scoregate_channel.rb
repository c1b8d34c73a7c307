# frozen_string_literal: true

# A hook's channel to the gate: it reads the hook configuration, and writes an event log.
# It mirrors channel.py, and does not load `json`: that would hide a missing `require` in the
# project, and could activate another version than its Gemfile names.
require "rbconfig"

module Scoregate
  class Channel
    CONFIG_VARIABLE = "SCOREGATE_HOOK_CONFIG"
    CONVERT_CONFIG = "$stdout.binmode.write Marshal.dump(JSON.parse(File.read(ARGV[0])))"

    attr_reader :selection, :seed

    def self.active?
      ENV.key?(CONFIG_VARIABLE)
    end

    # Opens the log, and resets the environment so that runners started by tests are not recorded.
    def initialize(tool)
      config_file = ENV.delete(CONFIG_VARIABLE)
      command = [{ "RUBYOPT" => nil }, RbConfig.ruby, "-rjson", "-e", CONVERT_CONFIG, config_file]
      config = Marshal.load(IO.popen(command, "rb", &:read))
      @initial_directory = Dir.pwd
      @selection, @seed = config.values_at("selection", "seed")
      config["prependedValues"].each { |entry| remove_from_variable(*entry) }
      name = "#{tool}-#{Process.clock_gettime(Process::CLOCK_REALTIME, :millisecond)}-#{Process.pid}.log"
      @log = File.open(File.join(File.dirname(config_file), name), "ab")
      @log.sync = true
    end

    def selected?(file)
      selection.key?(File.realdirpath(expand_path(file)))
    end

    # A test may change the working directory.
    def expand_path(file)
      File.expand_path(file, @initial_directory)
    end

    def write_event(*fields)
      @log.write("[#{fields.map { |field| encode_json(field) }.join(",")}]\n")
    end

    def write_result(file, name, outcome, message = "", line = nil)
      # The first line is the summary, so it gets both compared values.
      text = to_utf8(message).gsub(/\e\[[\d;]*m/, "").strip.sub(/\n\s*(?=(got|Actual):)/, ", ")
      write_event("test", expand_path(file), name, outcome, text[0, 8000], line, false)
    end

    private

    def remove_from_variable(name, value, separator)
      remainder = ENV.fetch(name, "").gsub(Regexp.union(value + separator, separator + value, value), "")
      ENV[name] = remainder.empty? ? nil : remainder
    end

    def encode_json(value)
      return "null" if value.nil?
      return value.to_s unless value.is_a?(String)

      %("#{to_utf8(value).gsub(/["\\\x00-\x1f]/) { |character| format("\\u%04x", character.ord) }}")
    end

    def to_utf8(text)
      text.to_s.dup.force_encoding("UTF-8").scrub
    end
  end
end
