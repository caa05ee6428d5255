package io.cleave.control.access;

import io.cleave.control.config.SignOnSettings;
import io.cleave.model.access.Audit;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.ExternalUser;
import io.cleave.model.access.OpenIdProvider;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.MediaType;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.converter.FormHttpMessageConverter;
import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.client.endpoint.RestClientAuthorizationCodeTokenResponseClient;
import org.springframework.security.oauth2.client.oidc.authentication.OidcIdTokenValidator;
import org.springframework.security.oauth2.client.oidc.userinfo.OidcUserRequest;
import org.springframework.security.oauth2.client.oidc.userinfo.OidcUserService;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.registration.ClientRegistrations;
import org.springframework.security.oauth2.client.userinfo.OAuth2UserRequest;
import org.springframework.security.oauth2.client.web.HttpSessionOAuth2AuthorizedClientRepository;
import org.springframework.security.oauth2.client.web.OAuth2AuthorizationRequestRedirectFilter;
import org.springframework.security.oauth2.core.ClientAuthenticationMethod;
import org.springframework.security.oauth2.core.OAuth2AuthenticationException;
import org.springframework.security.oauth2.core.OAuth2Error;
import org.springframework.security.oauth2.core.http.converter.OAuth2AccessTokenResponseHttpMessageConverter;
import org.springframework.security.oauth2.core.oidc.IdTokenClaimNames;
import org.springframework.security.oauth2.core.oidc.OidcScopes;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.core.oidc.user.OidcUser;
import org.springframework.security.oauth2.core.user.DefaultOAuth2User;
import org.springframework.security.oauth2.core.user.OAuth2User;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtDecoderFactory;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.web.authentication.AuthenticationFailureHandler;
import org.springframework.security.web.authentication.SavedRequestAwareAuthenticationSuccessHandler;
import org.springframework.security.web.savedrequest.RequestCache;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Logs people in to the console through the OpenID provider, by the authorization code flow with PKCE. */
@Component
final class SingleSignOn implements JwtDecoderFactory<ClientRegistration> {
    private static final Logger LOG = LoggerFactory.getLogger(SingleSignOn.class);
    private static final String REGISTRATION = "oidc";
    private static final String CALLBACK = "/login/oidc";
    private static final String UNAVAILABLE = "provider_unavailable";
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final SignOnSettings settings;
    private final OpenIdProvider provider;
    private final Authenticator authenticator;
    private final Audit audit;

    /** What a session holds. As with a password, its ticket is looked up for every request. */
    static final class Person extends DefaultOidcUser {
        final transient ExternalUser user;

        private Person(OidcUser found, ExternalUser user) {
            super(List.of(), found.getIdToken());
            this.user = user;
        }
    }

    /** The provider knows the user, and this cluster has no role for any of the user's groups. */
    private static final class NoRole extends OAuth2AuthenticationException {
        final String user;

        NoRole(String user) {
            super("no_role");
            this.user = user;
        }
    }

    SingleSignOn(SignOnSettings settings, OpenIdProvider provider, Authenticator authenticator, Audit audit) {
        this.settings = settings;
        this.provider = provider;
        this.authenticator = authenticator;
        this.audit = audit;
    }

    void addTo(HttpSecurity http, String loginPage, RequestCache askedFor) {
        if (!settings.isOffered()) {
            return;
        }
        SavedRequestAwareAuthenticationSuccessHandler goOn = new SavedRequestAwareAuthenticationSuccessHandler();
        goOn.setRequestCache(askedFor);
        AuthenticationFailureHandler goBack = (request, response, failure) ->
                response.sendRedirect(loginPage + "?provider=" + report(request, failure));
        http.oauth2Login(login -> login.loginPage(loginPage)
                .loginProcessingUrl(CALLBACK)
                .clientRegistrationRepository(id -> id.equals(REGISTRATION) ? registration() : null)
                // Spring's own would keep every user's tokens for ever.
                .authorizedClientRepository(new HttpSessionOAuth2AuthorizedClientRepository())
                .authorizationEndpoint(
                        start -> start.authorizationRequestRepository(new PendingLogIns(this::registration)))
                .tokenEndpoint(exchange -> exchange.accessTokenResponseClient(tokenClient()))
                .userInfoEndpoint(details -> details.oidcUserService(this::admit))
                .successHandler((request, response, loggedIn) -> {
                    Person person = (Person) Objects.requireNonNull(loggedIn.getPrincipal());
                    audit.loggedIn(person.user.name(), request.getRemoteAddr(), "GET " + CALLBACK);
                    goOn.onAuthenticationSuccess(request, response, loggedIn);
                })
                .failureHandler(goBack)
                .addObjectPostProcessor(new ObjectPostProcessor<OAuth2AuthorizationRequestRedirectFilter>() {
                    @Override
                    public <F extends OAuth2AuthorizationRequestRedirectFilter> F postProcess(F filter) {
                        filter.setAuthenticationFailureHandler(goBack);
                        return filter;
                    }
                }));
    }

    /** Made for each log-in, so that a control plane starts while the provider is down. */
    private ClientRegistration registration() {
        try {
            ClientRegistration.Builder client = ClientRegistrations.fromOidcConfiguration(provider.description())
                    .registrationId(REGISTRATION)
                    .clientId(settings.clientId())
                    .clientSecret(settings.clientSecret())
                    .redirectUri(settings.consoleUrl() + CALLBACK)
                    .scope(Stream.concat(Stream.of(OidcScopes.OPENID), settings.scopes().stream())
                            .distinct()
                            .toList())
                    .clientSettings(ClientRegistration.ClientSettings.builder()
                            .requireProofKey(true)
                            .build());
            if (settings.clientSecret().isEmpty()) {
                client.clientAuthenticationMethod(ClientAuthenticationMethod.NONE);
            }
            return client.build();
        } catch (CleaveException failure) {
            throw new OAuth2AuthenticationException(new OAuth2Error(UNAVAILABLE), failure.reason());
        }
    }

    /** An ID token is checked with the same keys and algorithms as a token for the API. */
    @Override
    public JwtDecoder createDecoder(ClientRegistration client) {
        NimbusJwtDecoder decoder = new NimbusJwtDecoder(provider.checksFor(client.getClientId()));
        decoder.setJwtValidator(new OidcIdTokenValidator(client));
        return decoder;
    }

    private OidcUser admit(OidcUserRequest request) {
        OidcUserService users = new OidcUserService();
        users.setOauth2UserService(SingleSignOn::userInfo);
        OidcUser found = users.loadUser(request);
        ExternalUser user;
        try {
            user = provider.userOf(
                    found.getClaims(), Instant.now().plus(settings.session()).toEpochMilli());
        } catch (CleaveException refusal) {
            throw new OAuth2AuthenticationException(new OAuth2Error("invalid_id_token"), refusal.reason());
        }
        if (authenticator.resume(user.ticket()) == null) {
            throw new NoRole(user.name());
        }
        return new Person(found, user);
    }

    /** Writes a failure to the logs, and returns the word by which the log-in page explains it. */
    private String report(HttpServletRequest request, AuthenticationException failure) {
        String asked = request.getMethod() + " " + request.getRequestURI();
        if (failure instanceof NoRole refused) {
            audit.refused(refused.user, request.getRemoteAddr(), asked, ErrorCode.FORBIDDEN.status());
            return "no-role";
        }
        String code = NestedExceptionUtils.getMostSpecificCause(failure) instanceof OAuth2AuthenticationException coded
                ? coded.getError().getErrorCode()
                : "";
        if (code.equals(UNAVAILABLE)) {
            return "unavailable";
        }
        audit.refused("", request.getRemoteAddr(), asked, ErrorCode.SECURITY.status());
        if (request.getParameter("error") != null) {
            return "denied";
        }
        if (!request.getRequestURI().equals(CALLBACK)
                || code.matches("authorization_request_not_found|invalid_request")) {
            return "expired";
        }
        LOG.warn(
                "A single sign-on failed: {}",
                String.valueOf(failure.getMessage()).replaceAll("\\p{Cc}", " "));
        return "failed";
    }

    private static RestClientAuthorizationCodeTokenResponseClient tokenClient() {
        RestClientAuthorizationCodeTokenResponseClient client = new RestClientAuthorizationCodeTokenResponseClient();
        client.setRestClient(RestClient.builder()
                .requestFactory(withTimeouts())
                .configureMessageConverters(converters -> converters
                        .addCustomConverter(new FormHttpMessageConverter())
                        .addCustomConverter(new OAuth2AccessTokenResponseHttpMessageConverter()))
                .build());
        return client;
    }

    /** Some providers tell a user's groups only there. Spring's own call would wait for ever. */
    private static OAuth2User userInfo(OAuth2UserRequest request) {
        try {
            Map<String, Object> claims = RestClient.builder()
                    .requestFactory(withTimeouts())
                    .build()
                    .get()
                    .uri(URI.create(request.getClientRegistration()
                            .getProviderDetails()
                            .getUserInfoEndpoint()
                            .getUri()))
                    .headers(headers ->
                            headers.setBearerAuth(request.getAccessToken().getTokenValue()))
                    .accept(MediaType.APPLICATION_JSON)
                    .retrieve()
                    .requiredBody(new ParameterizedTypeReference<>() {});
            return new DefaultOAuth2User(List.of(), claims, IdTokenClaimNames.SUB);
        } catch (RuntimeException failure) {
            throw new OAuth2AuthenticationException(new OAuth2Error("invalid_user_info_response"), failure.toString());
        }
    }

    private static SimpleClientHttpRequestFactory withTimeouts() {
        SimpleClientHttpRequestFactory requests = new SimpleClientHttpRequestFactory();
        requests.setConnectTimeout(TIMEOUT);
        requests.setReadTimeout(TIMEOUT);
        return requests;
    }
}
