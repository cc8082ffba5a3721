import pytest

from graffiti_ray.urls import acts, has_secret, redacted, without_secrets

SECRET = "s3cr3tAbCdEfGh1234567890"


@pytest.mark.parametrize(
    "url",
    [
        f"https://me:{SECRET}@a.test/",
        f"https://me:p@{SECRET}@a.test/",
        f"https://a.test/unsubscribe?token={SECRET}",
        f"https://a.test/?page=2&api_key={SECRET}",
        f"https://a.test/?apiKey={SECRET}",
        f"https://a.test/?resetPasswordToken={SECRET}",
        f"https://a.test/?user[password]={SECRET}",
        f"https://a.test/?user%5Bapi_key%5D={SECRET}",
        f"https://a.test/login?next=%2Finvoice%3Ftoken%3D{SECRET}",
        f"https://a.test/#access_token={SECRET}&state=1",
        f"https://a.test/f.pdf?X-Amz-Signature={SECRET}",
        f"https://a.test/callback?code={SECRET}",
        f"https://a.test/reset-password/{SECRET}",
        f"https://feeds.pinboard.in/rss/secret:{SECRET}/u:me/",
    ],
)
def test_a_secret_is_found_and_hidden(url):
    assert has_secret(url)
    assert SECRET not in redacted(url) + without_secrets(f"No page for {url}: gone")


@pytest.mark.parametrize(
    "path",
    [
        "/logout",
        "/users/sign_out",
        "/unsubscribe?id=3",
        "/reset-password?token=abc",
        "/admin/delete?id=7&confirm=1",
        "/posts/7/delete",
        "/delete_file.php?f=3",
        "/wp-login.php?action=logout",
        "/account/logout.php",
    ],
)
def test_links_that_act(path):
    assert acts(f"https://a.test{path}")


@pytest.mark.parametrize(
    "path",
    [
        "/how-to-delete-a-branch?utm_source=x",
        "/blog/why-logout-is-hard",
        "/wiki/Logout",
        "/docs/operators/delete?view=net-8",
        "/2021/05/delete",
        "/operators/delete?fbclid=x&highlight=array",
        "/search?q=logout&keyword=token",
        "/@me/posts?author=me&sort_key=date&code=DE",
        "/token/what-is-a-jwt-in-2024",
    ],
)
def test_an_article_about_such_things_is_an_ordinary_link(path):
    assert not acts(f"https://a.test{path}")
    assert not has_secret(f"https://a.test{path}")
