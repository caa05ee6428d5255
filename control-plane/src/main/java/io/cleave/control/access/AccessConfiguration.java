package io.cleave.control.access;

import com.nimbusds.jose.util.DefaultResourceRetriever;
import io.cleave.control.config.ControlSettings;
import io.cleave.model.access.Audit;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Hashes;
import io.cleave.model.access.Identity;
import io.cleave.model.access.OpenIdProvider;
import io.cleave.model.access.OpenIdProvider.Fetcher;
import io.cleave.model.access.OpenIdSettings;
import io.cleave.model.access.Privilege;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.DispatcherType;
import java.net.URI;
import java.util.Set;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.authentication.ProviderNotFoundException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.springframework.security.web.authentication.www.BasicAuthenticationFilter;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter.ReferrerPolicy;
import org.springframework.security.web.savedrequest.CookieRequestCache;

/**
 * Three doors: nodes show the cluster secret, programs send credentials with each request, and people log in to the
 * console. A session opens only the last. A path that is not named here is for administrators.
 */
@Configuration(proxyBeanMethods = false)
class AccessConfiguration {
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'";
    private static final String LOGIN = "/login";
    private static final AuthenticationEntryPoint ASK_FOR_CREDENTIALS = (request, response, _) ->
            JsonAnswer.refuse(request, response, new CleaveException(ErrorCode.SECURITY, "credentials are missing"));

    @Bean
    OpenIdProvider openIdProvider(Environment environment) {
        return new OpenIdProvider(
                OpenIdSettings.read(environment::getProperty),
                url -> new DefaultResourceRetriever(Fetcher.TIMEOUT_MILLIS, Fetcher.TIMEOUT_MILLIS, Fetcher.MAX_BYTES)
                        .retrieveResource(URI.create(url).toURL())
                        .getContent(),
                LoggerFactory.getLogger(OpenIdProvider.class)::warn);
    }

    @Bean
    Authenticator authenticator(ControlSettings settings, OpenIdProvider provider, KnownTopology topology) {
        return new Authenticator(
                settings.password(), settings.clusterSecret(), provider, topology, System::currentTimeMillis);
    }

    @Bean
    Audit audit() {
        return new Audit(LoggerFactory.getLogger(Audit.LOGGER)::info, System::currentTimeMillis);
    }

    @Bean
    @Order(1)
    SecurityFilterChain nodes(HttpSecurity http, ControlSettings settings) {
        String bearer = Hashes.digest("Bearer " + settings.clusterSecret());
        return stateless(http)
                .securityMatcher("/internal/**")
                .authorizeHttpRequests(requests -> requests.anyRequest()
                        .access((_, call) -> new AuthorizationDecision(Hashes.same(
                                bearer,
                                Hashes.digest(
                                        String.valueOf(call.getRequest().getHeader(HttpHeaders.AUTHORIZATION)))))))
                .exceptionHandling(failures -> failures.authenticationEntryPoint((_, response, _) -> JsonAnswer.send(
                        response,
                        ErrorCode.SECURITY.status(),
                        new ControlProtocol.Failure(ErrorCode.SECURITY, "the cluster secret is missing or wrong"))))
                .build();
    }

    @Bean
    @Order(2)
    SecurityFilterChain programs(HttpSecurity http, Authenticator authenticator, KnownTopology topology, Audit audit) {
        return stateless(http)
                .securityMatcher("/admin/**", "/solr/**", "/actuator/**", "/openapi.yaml")
                .addFilterBefore(new CrossSiteFilter(Set.of()), BasicAuthenticationFilter.class)
                .addFilterBefore(
                        new IdentityFilter(authenticator, topology, audit), AnonymousAuthenticationFilter.class)
                .authorizeHttpRequests(requests -> requests.requestMatchers(
                                HttpMethod.GET, "/actuator/health/liveness", "/actuator/health/readiness")
                        .permitAll()
                        // The Rebalance API asks more of the actions that change something.
                        .requestMatchers(
                                "/admin/collections",
                                "/solr/admin/collections",
                                "/actuator/health/**",
                                "/actuator/prometheus",
                                "/openapi.yaml")
                        .access(having(Privilege.MONITOR))
                        .anyRequest()
                        .access(having(Privilege.ADMINISTER)))
                .exceptionHandling(failures -> failures.authenticationEntryPoint(ASK_FOR_CREDENTIALS)
                        .accessDeniedHandler((_, response, _) -> JsonAnswer.refuse(
                                response,
                                HttpStatus.FORBIDDEN,
                                "[%s] has no role that allows this"
                                        .formatted(Callers.current().label()))))
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(POLICY)))
                .build();
    }

    @Bean
    @Order(3)
    SecurityFilterChain people(
            HttpSecurity http, Authenticator authenticator, KnownTopology topology, Audit audit, SingleSignOn signOn) {
        signOn.addTo(http, LOGIN, pagesOnly());
        return http.addFilterBefore(
                        new IdentityFilter(authenticator, topology, audit), AnonymousAuthenticationFilter.class)
                .authorizeHttpRequests(requests -> requests.dispatcherTypeMatchers(DispatcherType.ERROR)
                        .permitAll()
                        .requestMatchers(HttpMethod.GET, LOGIN, "/assets/*")
                        .permitAll()
                        // What these show or change, a data node decides by the caller's rights.
                        .requestMatchers(HttpMethod.GET, "/")
                        .access(having(Privilege.ANY))
                        .requestMatchers("/account")
                        .access(having(Privilege.ANY))
                        .requestMatchers("/upload")
                        .access(having(Privilege.WRITE))
                        .requestMatchers("/search")
                        .access(having(Privilege.READ))
                        .requestMatchers(HttpMethod.POST, "/collections/*")
                        .access(having(Privilege.MANAGE))
                        .requestMatchers(
                                HttpMethod.GET, "/collections/**", "/nodes/**", "/operations/**", "/autopilot", "/load")
                        .access(having(Privilege.MONITOR))
                        .anyRequest()
                        .access(having(Privilege.ADMINISTER)))
                .formLogin(form -> form.loginPage(LOGIN)
                        .failureHandler((_, response, failure) -> response.sendRedirect(LOGIN
                                + switch (failure) {
                                    case LockedException _ -> "?paused";
                                    case AuthenticationServiceException _ -> "?unavailable";
                                    default -> "?error";
                                })))
                .exceptionHandling(failures -> failures.authenticationEntryPoint((request, response, failure) -> {
                    if (JsonAnswer.wantsPage(request)) {
                        response.sendRedirect(LOGIN);
                    } else {
                        JsonAnswer.refuse(response, HttpStatus.UNAUTHORIZED, "log in first");
                    }
                }))
                // Both in cookies, so that a caller who has not logged in takes up no memory.
                .csrf(csrf -> csrf.csrfTokenRepository(new CookieCsrfTokenRepository()))
                .requestCache(cache -> cache.requestCache(pagesOnly()))
                // A page on another port of this host could set that cookie.
                .addFilterBefore(new CrossSiteFilter(Set.of("GET")), BasicAuthenticationFilter.class)
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(POLICY))
                        .referrerPolicy(referrer -> referrer.policy(ReferrerPolicy.SAME_ORIGIN)))
                .build();
    }

    /** After a login, back to the page that was asked for, and never to one that a script was polling. */
    private static CookieRequestCache pagesOnly() {
        CookieRequestCache cache = new CookieRequestCache();
        cache.setRequestMatcher(request -> request.getMethod().equals("GET") && JsonAnswer.wantsPage(request));

        return cache;
    }

    @Bean
    AuthenticationManager logIn(Authenticator authenticator, KnownTopology topology, Audit audit) {
        return offered -> {
            if (!(offered instanceof UsernamePasswordAuthenticationToken)) {
                throw new ProviderNotFoundException("only a password is checked here");
            }
            String address =
                    offered.getDetails() instanceof WebAuthenticationDetails details ? details.getRemoteAddress() : "";
            try {
                Identity identity =
                        authenticator.logIn(offered.getName(), String.valueOf(offered.getCredentials()), address);
                audit.loggedIn(identity.label(), address, "POST " + LOGIN);
                return Callers.token(identity.ticket());
            } catch (CleaveException refusal) {
                audit.refused(
                        authenticator.knownName(offered.getName()),
                        address,
                        "POST " + LOGIN,
                        refusal.code().status());
                if (refusal.code() == ErrorCode.ES_REJECTED_EXECUTION) {
                    throw new LockedException(refusal.reason());
                }
                throw topology.explain(refusal).code() == ErrorCode.SECURITY
                        ? new BadCredentialsException(refusal.reason())
                        : new AuthenticationServiceException(refusal.reason());
            }
        };
    }

    private static AuthorizationManager<RequestAuthorizationContext> having(Privilege privilege) {
        return (authentication, _) -> {
            Identity identity = Callers.of(authentication.get());
            return new AuthorizationDecision(
                    identity != null && identity.rights().has(privilege));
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
