# frozen_string_literal: true

# Runs at the start of every Ruby process of a command, and adds the plugin once the project has
# loaded Minitest. Loading Minitest here could activate another version than the Gemfile names.
add_plugin = lambda do
  ENV["SEED"] ||= File.read(ENV["SCOREGATE_HOOK_CONFIG"])[/"seed": (\d+)/, 1] if ENV.key?("SCOREGATE_HOOK_CONFIG")
  # Minitest 5 finds its plugins on the load path, unless one is already registered.
  $LOAD_PATH << __dir__
  require "minitest/scoregate_plugin"
  Minitest.register_plugin("scoregate") if Minitest::VERSION.to_i >= 6
end

if ENV.key?("SCOREGATE_HOOK_CONFIG")
  if defined?(Minitest.autorun) # `ruby -rminitest` precedes `RUBYOPT`.
    add_plugin.call
  else
    TracePoint.trace(:end) do |trace|
      next unless trace.path.end_with?("/minitest.rb") && trace.self.respond_to?(:autorun)

      trace.disable
      add_plugin.call
    end
  end
end
