package io.cleave.control.access;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.security.web.context.HttpSessionSecurityContextRepository;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import org.springframework.web.filter.OncePerRequestFilter;

/** Refuses a file from a caller who has not logged in. It comes before the check of the form's token, which stores the whole body. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 1)
final class UploadFilter extends OncePerRequestFilter {
    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        HttpSession session = request.getSession(false);
        if (StringUtils.startsWithIgnoreCase(request.getContentType(), "multipart/")
                && (session == null
                        || session.getAttribute(HttpSessionSecurityContextRepository.SPRING_SECURITY_CONTEXT_KEY)
                                == null)) {
            JsonAnswer.refuse(response, HttpStatus.UNAUTHORIZED, "log in first");
        } else {
            chain.doFilter(request, response);
        }
    }
}
