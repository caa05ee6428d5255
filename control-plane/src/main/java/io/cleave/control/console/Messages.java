package io.cleave.control.console;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.FlashMap;
import org.springframework.web.servlet.FlashMapManager;
import org.springframework.web.servlet.support.SessionFlashMapManager;

/** Carries a form's message and input to the next page. A page that refreshes itself meanwhile does not use them up. */
@Component(DispatcherServlet.FLASH_MAP_MANAGER_BEAN_NAME)
final class Messages implements FlashMapManager {
    private final FlashMapManager inSession = new SessionFlashMapManager();

    @Override
    public @Nullable FlashMap retrieveAndUpdate(HttpServletRequest request, HttpServletResponse response) {
        return request.getHeader("X-Live-Refresh") != null ? null : inSession.retrieveAndUpdate(request, response);
    }

    @Override
    public void saveOutputFlashMap(FlashMap messages, HttpServletRequest request, HttpServletResponse response) {
        inSession.saveOutputFlashMap(messages, request, response);
    }
}
