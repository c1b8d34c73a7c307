<?php
// Make PHPUnit write a JUnit report for the gate. PHP runs this file before every script of a
// command, through `auto_prepend_file`.

namespace Scoregate;

const CONFIG_VARIABLE = 'SCOREGATE_HOOK_CONFIG';
const PROGRAM = '~(^|/)phpunit(-[\d.]+)?(\.phar)?$~';
const OPTION_WITHOUT_TESTS = '/^(-h|--(help|version|(list|check|atleast|generate|migrate|warm)-.*))$/';
const RANDOM_ORDER = '/--random-order\b|(--order-by[= ]|\bexecutionOrder=")[\w,-]*random/';
const STOP_SETTING = '/--stop-on-(failure|error|defect)|\bstopOn(Failure|Error|Defect)="(true|[1-9])/';

/** Return the value of the option `$names` in `$arguments`, and remove the option. */
function takeOption(array &$arguments, string ...$names): ?string
{
    foreach ($arguments as $index => $argument) {
        [$name, $value] = explode('=', $argument, 2) + [1 => null];
        if (in_array($name, $names, true)) {
            $words = array_splice($arguments, $index, $value === null ? 2 : 1);
            return $value ?? $words[1] ?? null;
        }
    }
    return null;
}

function findConfiguration(array $arguments): ?string
{
    $path = takeOption($arguments, '-c', '--configuration') ?? '.';
    $candidates = [$path, "$path/phpunit.xml", "$path/phpunit.dist.xml", "$path/phpunit.xml.dist"];
    return current(array_filter($candidates, 'is_file')) ?: null;
}

/** Reset the environment, so that runners started by tests are not recorded. */
function removeInstrumentation(string $configFile): void
{
    $entries = json_decode(file_get_contents($configFile), true)['prependedValues'];
    foreach (array_merge($entries, [[CONFIG_VARIABLE, $configFile, '']]) as [$name, $value, $separator]) {
        $remainder = str_replace([$value . $separator, $separator . $value, $value], '', (string) getenv($name));
        putenv($remainder === '' ? $name : "$name=$remainder");
        unset($_ENV[$name], $_SERVER[$name]);
        if ($remainder !== '') {
            $_ENV[$name] = $_SERVER[$name] = $remainder;
        }
    }
}

/** PHPUnit writes one JUnit report, so the one that the project asks for is a copy of the gate's. */
function copyOnShutdown(string $report, string $destination): void
{
    $destination = preg_match('~^(/|\w+://)~', $destination) ? $destination : getcwd() . "/$destination";
    register_shutdown_function(static function () use ($report, $destination): void {
        @mkdir(dirname($destination), 0777, true);
        @copy($report, $destination);
    });
}

function install(string $configFile, array $arguments): void
{
    $configuration = findConfiguration($arguments);
    $settings = $configuration ? preg_replace('/<!--.*?-->/s', '', file_get_contents($configuration)) : '';
    $projectReport = takeOption($arguments, '--log-junit');
    if (!$projectReport && preg_match('/<junit\s[^>]*outputFile="([^"]+)"/', $settings, $match)) {
        $projectReport = $match[1][0] === '/' ? $match[1] : dirname($configuration) . "/$match[1]";
    }
    $prefix = sprintf('%s/phpunit-%d-%d', dirname($configFile), microtime(true) * 1000, getmypid());
    $stopsAtFailure = (bool) preg_match(STOP_SETTING, implode(' ', $arguments) . $settings);
    file_put_contents("$prefix.log", json_encode(['stopsAtFailure' => $stopsAtFailure]));
    if ($projectReport) {
        copyOnShutdown("$prefix.xml", $projectReport);
    }
    if (preg_match(RANDOM_ORDER, implode(' ', $arguments) . $settings)) {
        $seed = takeOption($arguments, '--random-order-seed') ?? json_decode(file_get_contents($configFile))->seed;
        array_splice($arguments, 1, 0, ["--random-order-seed=$seed"]);
    }
    array_splice($arguments, 1, 0, ['--log-junit', "$prefix.xml"]);
    $_SERVER['argv'] = $arguments;
    removeInstrumentation($configFile);
}

if (
    getenv(CONFIG_VARIABLE)
    && preg_match(PROGRAM, $_SERVER['argv'][0] ?? '')
    && !preg_grep(OPTION_WITHOUT_TESTS, $_SERVER['argv'])
) {
    install(getenv(CONFIG_VARIABLE), $_SERVER['argv']);
}
