// A minimal test framework for VSTest, with the attribute and the assertion of xUnit.
using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

public class FactAttribute : Attribute {
    public string Skip { get; set; }
}

public static class Assert {
    public static void Equal(int expected, int actual) {
        if (expected != actual) throw new Exception($"expected {expected}, got {actual}");
    }
}

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor {
    const string Id = "executor://shop";

    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
        foreach (var method in typeof(Adapter).Assembly.GetTypes().SelectMany(type => type.GetMethods())) {
            if (method.GetCustomAttribute<FactAttribute>() is not { } fact) continue;
            var test = new TestCase($"{method.DeclaringType.FullName}.{method.Name}", new Uri(Id), sources.First());
            var result = new TestResult(test) { Outcome = fact.Skip is null ? TestOutcome.Passed : TestOutcome.Skipped };
            try {
                if (fact.Skip is null) method.Invoke(Activator.CreateInstance(method.DeclaringType), null);
            } catch (TargetInvocationException error) {
                (result.Outcome, result.ErrorMessage) = (TestOutcome.Failed, error.InnerException.Message);
            }
            handle.RecordResult(result);
        }
    }

    public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) { }
    public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger logger, ITestCaseDiscoverySink sink) { }
    public void Cancel() { }
}
