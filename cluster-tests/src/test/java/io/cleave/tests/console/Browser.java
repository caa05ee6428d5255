package io.cleave.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium on the console, driven by what a person sees: labels and the words on buttons. */
final class Browser implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final URI console;
    private final ChromeDriver driver;

    Browser(URI console) {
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
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1280,1000");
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
        driver.manage().deleteAllCookies();
        return open("/").type("username", user).type("password", password).press("Log in");
    }

    Browser open(String path) {
        driver.get(console + path);
        return this;
    }

    private WebElement visible(By what) {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .ignoreException(WebDriverException.class)
                .alias(what.toString())
                .until(
                        () -> driver.findElements(what).stream()
                                .filter(WebElement::isDisplayed)
                                .findFirst()
                                .orElse(null),
                        Objects::nonNull);
    }

    Browser type(String field, CharSequence text) {
        WebElement input = visible(By.cssSelector("[name='%s']:not([type=hidden])".formatted(field)));
        input.clear();
        input.sendKeys(text);
        return this;
    }

    Browser click(String selector) {
        visible(By.cssSelector(selector)).click();
        return this;
    }

    /** Clicks a summary, which stays on the page. */
    Browser reveal(String label) {
        visible(labelled("//main", label)).click();
        return this;
    }

    /** Presses Enter on the link or button, and waits for the next page. */
    Browser press(String label) {
        return leaveBy(labelled("//main", label));
    }

    Browser pressInRow(String row, String label) {
        return leaveBy(labelled("//tr[td[normalize-space()='%s']]".formatted(row), label));
    }

    Browser confirm() {
        return leaveBy(By.cssSelector("#confirm button"));
    }

    Browser leaveBy(By control) {
        WebElement found = visible(control);
        driver.executeScript("document.documentElement.id = 'left'");
        found.sendKeys(Keys.ENTER);
        visible(By.cssSelector("html:not(#left) main"));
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
        Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .ignoreException(WebDriverException.class)
                .untilAsserted(() -> assertThat(String.join("\n", texts(selector)))
                        .as(driver.getPageSource())
                        .contains(text));
        return this;
    }

    void resize(int width) {
        driver.manage().window().setSize(new Dimension(width, 1000));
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

    /** Keeps a picture under {@code target/screenshots}. */
    Browser shoot(String name) {
        try {
            Files.write(
                    Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
                    driver.getScreenshotAs(OutputType.BYTES));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return this;
    }

    @Override
    public void close() {
        driver.quit();
    }
}
