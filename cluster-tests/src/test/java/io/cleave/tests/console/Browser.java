package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium on the console, driven by what a person sees: labels and the words on buttons. */
final class Browser implements AutoCloseable {
    /** The heading of the page that stands in for one that failed. */
    static final String PROBLEM = "This page is not available";

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int WIDE = 1280;
    private static final int NARROW = 390;
    private static final int MOST_TABS = 400;
    private static final int TABS_AT_ONCE = 12;

    enum Hands {
        MOUSE,
        /** Each control is reached by the Tab key, from wherever the focus is. */
        KEYBOARD
    }

    private final URI console;
    private final Hands hands;

    /** Pictures take longer than all else, so only a long run keeps them. */
    private final boolean keepsPictures = "".equals(System.getProperty("excludedGroups"));

    private final ChromeDriver driver;

    Browser(URI console, Hands hands) {
        this.hands = hands;
        this.console = console;
        // With both programs named, Selenium downloads nothing. Chromium's sandbox does not start as root.
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                        // One renderer for all pages, where each would start a process or a frame of its own.
                        "--disable-site-isolation-trials",
                        "--disable-features=RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess",
                        "--disable-smooth-scrolling",
                        "--lang=en-US",
                        "--window-size=1280,1000");
        // A local cluster signs its own certificate.
        options.setAcceptInsecureCerts(true);
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "install %s: on Debian, the packages chromium and chromium-driver".formatted(program)));
    }

    Browser logIn(String user, String password) {
        return forgetCookies()
                .open("/")
                .type("username", user)
                .type("password", password)
                .press("Log in");
    }

    Browser forgetCookies() {
        driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        return this;
    }

    Browser back() {
        driver.navigate().back();
        return this;
    }

    void inAnotherTab(Runnable work) {
        String first = driver.getWindowHandle();
        driver.switchTo().newWindow(WindowType.TAB);
        work.run();
        driver.close();
        driver.switchTo().window(first);
    }

    Browser open(String path) {
        driver.get(console + path);
        return this;
    }

    private static ConditionFactory patiently() {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(30))
                .pollInSameThread()
                .ignoreException(WebDriverException.class);
    }

    private WebElement visible(By what) {
        return patiently()
                .alias(what.toString())
                .until(
                        () -> driver.findElements(what).stream()
                                .filter(WebElement::isDisplayed)
                                .findFirst()
                                .orElse(null),
                        Objects::nonNull);
    }

    /** With the keyboard, it has the focus afterwards. */
    private WebElement reach(By what) {
        WebElement control = visible(what);
        if (hands == Hands.MOUSE) {
            return control;
        }
        // Tabs are sent many at a time, so those that come after the control is reached must do nothing.
        boolean backwards = (Boolean) driver.executeScript("""
                const control = arguments[0];
                globalThis.onkeydown = key => key.key !== 'Tab' || document.activeElement !== control;
                return document.activeElement !== document.body
                  && (control.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING) > 0""", control);
        for (int tabs = 0; !control.equals(driver.switchTo().activeElement()); tabs += TABS_AT_ONCE) {
            assertThat(tabs).as("presses of Tab to reach %s", what).isLessThan(MOST_TABS);
            Actions keys = backwards ? new Actions(driver).keyDown(Keys.SHIFT) : new Actions(driver);
            keys.sendKeys(Keys.TAB.toString().repeat(TABS_AT_ONCE))
                    .keyUp(Keys.SHIFT)
                    .perform();
        }
        driver.executeScript("globalThis.onkeydown = null");
        return control;
    }

    private Browser use(By what, Keys key) {
        WebElement control = reach(what);
        if (hands == Hands.MOUSE) {
            control.click();
        } else {
            new Actions(driver).sendKeys(key).perform();
        }
        return this;
    }

    private static String named(String field) {
        return "[name='%s']:not([type=hidden])".formatted(field);
    }

    Browser type(String field, String text) {
        return typeIn(named(field), text);
    }

    Browser typeIn(String selector, String text) {
        reach(By.cssSelector(selector)).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text);
        return this;
    }

    Browser typeDate(String field, LocalDate date) {
        reach(By.cssSelector(named(field))).sendKeys(date.format(DateTimeFormatter.ofPattern("MMddyyyy")));
        return this;
    }

    /** The dialog is the system's, so the driver stands in for it. */
    Browser chooseFile(Path file) {
        reach(By.cssSelector("[type=file]")).sendKeys(file.toString());
        return this;
    }

    Browser choose(String field, String option) {
        reach(By.cssSelector(named(field))).sendKeys(option);
        return this;
    }

    Browser tick(String selector) {
        return use(By.cssSelector(selector), Keys.SPACE);
    }

    /** Opens a summary, which stays on the page. */
    Browser reveal(String label) {
        return use(labelled("//main", label), Keys.ENTER);
    }

    /** Uses the link or button, and waits for the next page. */
    Browser press(String label) {
        return leaveBy(labelled("//main", label));
    }

    Browser pressInRow(String row, String label) {
        return leaveBy(labelled("//tr[td[1][normalize-space()='%s']]".formatted(row), label));
    }

    Browser confirm() {
        return leaveBy(By.cssSelector("#confirm button"));
    }

    Browser leaveBy(By control) {
        driver.executeScript("document.documentElement.id = 'left'");
        use(control, Keys.ENTER);
        visible(By.cssSelector("html:not(#left) main"));
        assertThat(texts("[role=alert]")).noneMatch(text -> text.matches("(?s).*(Exception|java\\.).*"));
        return this;
    }

    private static By labelled(String within, String label) {
        return By.xpath("%s//*[self::button or self::summary or self::a[not(parent::nav)]][normalize-space()='%s']"
                .formatted(within, label));
    }

    WebElement find(String selector) {
        return visible(By.cssSelector(selector));
    }

    List<String> texts(String selector) {
        return driver.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .toList();
    }

    /** Without loading the page again, so only a live one can come to show it. */
    Browser awaitText(String selector, String text) {
        patiently()
                .untilAsserted(() -> assertThat(String.join("\n", texts(selector)))
                        .as(driver::getPageSource)
                        .contains(text));
        return this;
    }

    /** Returns once a live page has asked for its fresh parts again. */
    Browser awaitRefresh() {
        String count =
                "return performance.getEntriesByType('resource').filter(call => call.initiatorType === 'fetch').length";
        long before = (Long) run(count);
        Awaitility.await().atMost(PATIENCE).until(() -> (Long) run(count) > before);
        return this;
    }

    /** The links of this page that lead to a refusal. */
    List<?> refusedLinks() {
        return (List<?>) run("""
        const links = new Set([...document.querySelectorAll('a[href^="/"]:not(svg a, aside a)')].map(link => link.href));
        const pages = await Promise.all([...links].map(link => fetch(link, {headers: {Accept: 'text/html'}})));
        const texts = await Promise.all(pages.map(page => page.text()));
        return pages.filter((page, at) => !page.ok || texts[at].includes('lacks the privilege')).map(page => page.url)""");
    }

    Object run(String script) {
        return driver.executeScript(script);
    }

    /** Errors of scripts, and what the content security policy blocked, since this was last asked. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("responded with a status of 4"))
                .toList();
    }

    /** Checks that the page fits a wide and a narrow window, and in a long run keeps both pictures under {@code target/screenshots}. */
    Browser shoot(String name) {
        for (int width : List.of(NARROW, WIDE)) {
            driver.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
            assertThat((Long) run("return document.documentElement.scrollWidth"))
                    .as("the width of %s", name)
                    .isLessThanOrEqualTo(width);
            if (keepsPictures) {
                keepPicture(name + (width == WIDE ? "" : "-narrow"), width);
            }
        }
        return this;
    }

    private void keepPicture(String name, int width) {
        Map<String, Object> page = Map.of(
                "x",
                0,
                "y",
                0,
                "width",
                width,
                "height",
                run("return Math.min(2000, document.documentElement.scrollHeight)"),
                "scale",
                1);
        Object png = driver.executeCdpCommand(
                        "Page.captureScreenshot",
                        Map.of("captureBeyondViewport", true, "optimizeForSpeed", true, "clip", page))
                .get("data");
        try {
            Files.write(
                    Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
                    Base64.getDecoder().decode((String) png));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        driver.quit();
    }
}
