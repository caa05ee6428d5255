package io.cleave.control.access;

import io.cleave.control.config.ControlSettings;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.DispatcherType;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.www.BasicAuthenticationFilter;

/** Nodes prove themselves with the cluster secret, and people with the password. Only the two probes are open. */
@Configuration(proxyBeanMethods = false)
class AccessConfiguration {
    private static final String USER = "admin";

    @Bean
    @Order(1)
    SecurityFilterChain nodes(HttpSecurity http, ControlSettings settings) {
        Secret bearer = new Secret("Bearer " + settings.clusterSecret());
        return stateless(http)
                .securityMatcher("/internal/**")
                .authorizeHttpRequests(requests -> requests.anyRequest()
                        .access((_, call) -> new AuthorizationDecision(
                                bearer.matches(call.getRequest().getHeader(HttpHeaders.AUTHORIZATION)))))
                .exceptionHandling(failures -> failures.authenticationEntryPoint((_, response, _) -> JsonAnswer.send(
                        response,
                        ErrorCode.SECURITY.status(),
                        new ControlProtocol.Failure(ErrorCode.SECURITY, "the cluster secret is missing or wrong"))))
                .build();
    }

    @Bean
    @Order(2)
    SecurityFilterChain people(HttpSecurity http) {
        return stateless(http)
                .addFilterBefore(new CrossSiteFilter(), BasicAuthenticationFilter.class)
                .authorizeHttpRequests(requests -> requests.dispatcherTypeMatchers(DispatcherType.ERROR)
                        .permitAll()
                        .requestMatchers(HttpMethod.GET, "/actuator/health/liveness", "/actuator/health/readiness")
                        .permitAll()
                        .anyRequest()
                        .authenticated())
                .httpBasic(basic -> basic.authenticationEntryPoint((_, response, _) -> {
                    response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"Cleave\", charset=\"UTF-8\"");
                    JsonAnswer.refuse(
                            response, HttpStatus.UNAUTHORIZED, "the user name or password is missing or wrong");
                }))
                .headers(headers -> headers.contentSecurityPolicy(
                        policy -> policy.policyDirectives("default-src 'self'; frame-ancestors 'none'")))
                .build();
    }

    @Bean
    AuthenticationManager admin(ControlSettings settings) {
        Secret password = new Secret(settings.password());
        return offered -> {
            if (!password.matches(offered.getCredentials())
                    || !offered.getName().equals(USER)) {
                throw new BadCredentialsException("wrong user name or password");
            }
            return UsernamePasswordAuthenticationToken.authenticated(USER, null, List.of());
        };
    }

    /** There is no session to tie a CSRF token to; {@link CrossSiteFilter} does that job. */
    private static HttpSecurity stateless(HttpSecurity http) {
        return http.csrf(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS));
    }
}
